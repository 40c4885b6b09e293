"""Checks the declarations of a host's estimands, which may use a small part of the library's."""

import inspect
import re
from collections.abc import Collection, Iterable, Iterator
from textwrap import dedent

from sclang import ir
from sclang.checker.arguments import default_of
from sclang.checker.scope import Checking
from sclang.diagnostics import Log, Span, SpecError, hosting, names
from sclang.files import plain_lines
from sclang.hosting import Estimand
from sclang.identification.settling import settle
from sclang.syntax import tree
from sclang.syntax.parser import parse
from sclang.vocabulary import library
from sclang.vocabulary.hosted import Hosted, HostedCall
from sclang.vocabulary.types import NUMERIC

VIEWS = ("each_series", "all_series", "both_groups")
_EXAMPLES = {
    "with": "with each_series",
    "metric": "metric median_difference",
    "null": "null 0.5",
    "direction": "direction increase",
    "designs": "designs multiple_baseline, reversal",
    "assumes": "assumes ignorability",
    "uses": "uses pretest, covariates, cluster",
}
_LISTS = ("designs", "assumes", "uses")
_TYPES = (*NUMERIC, "flag", "label")
# The names by which identification tells the rules of the study, beyond those that they read.
_FACTS = ("recording", "improvement", "claims", "design", "A", "B", "given", "population")
_FIXED = ("true", "false", "none", "by", "toward", "blueprint", "assignment", "variances")


def check_estimands(estimands: Iterable[Estimand]) -> dict[str, Hosted]:
    log, texts = Log(), {}
    found: dict[str, Hosted] = {}
    for number, estimand in enumerate(estimands, start=1):
        if not isinstance(estimand, Estimand) or not isinstance(estimand.declaration, str):
            raise TypeError("each of `estimands` is a `sclang.Estimand(declaration, function)`")
        file = f"<estimand {number}>"
        texts[file] = dedent(plain_lines(estimand.declaration))
        with log.catching():
            hosted = _check(estimand, texts[file], file, found)
            found[hosted.word.name] = hosted
    if log.failed:
        raise SpecError(*(own.quoting(texts) for own in log.diagnostics))
    return found


def _check(estimand: Estimand, text: str, file: str, taken: Collection[str]) -> Hosted:
    match parse(text, file):
        case [tree.Declaration(keyword=tree.Name(text="estimand")) as declared]:
            name = declared.name
        case _:
            raise SpecError(hosting.not_one_estimand(Span(file, 1, 1)))
    if name.text in taken or library.declares("estimand", name.text):
        raise SpecError(hosting.name_taken(name.span, name.text))
    comments = re.findall(r"#.*", "\n".join(text.split("\n")[: (name.span.line or 1) - 1]))
    if not (doc := library.doc_text("\n".join(comments)).strip()):
        raise SpecError(hosting.no_doc(name.span, name.text))
    word = _word(declared, _properties(declared))
    arguments = tuple(parameter.name.text for parameter in declared.parameters)
    hosted = Hosted(word, doc, arguments, estimand)
    _require_parameters(declared, hosted)
    _require_signature(estimand.function, "the function", arguments, name.span)
    if estimand.true_value is not None:
        _require_signature(estimand.true_value, "`true_value`", arguments, name.span)
    return hosted


def _properties(declared: tree.Declaration) -> dict[str, tree.Property]:
    found: dict[str, tree.Property] = {}
    for member in declared.members:
        name = member.name
        if not isinstance(member, tree.Property) or name.text not in _EXAMPLES:
            word = name.text if isinstance(member, tree.Property) else "let"
            raise SpecError(hosting.unknown(name.span, word, "properties", _EXAMPLES))
        if (first := found.setdefault(name.text, member)) is not member:
            raise SpecError(names.repeated(name.span, f"`{name.text}`", first.name.span))
        if member.when or member.given or not _has_form(member):
            raise SpecError(hosting.misshapen(name.span, f"`{name.text}`", _EXAMPLES[name.text]))
    if "with" not in found:
        raise SpecError(hosting.no_view(declared.name.span, declared.name.text, VIEWS))
    _require_among(found["with"], "views", VIEWS)
    view = library.word("options", _names(found["with"])[0].text)
    choices = {
        "direction": ("directions", ("increase", "decrease")),
        "designs": ("designs", view.words("designs")),
        "assumes": ("claims", list(filter(_is_plain_claim, library.names("claim")))),
        "uses": ("roles", ("pretest", "covariates", "cluster") * (view.name == "both_groups")),
    }
    for key in (key for key in found if key in choices):
        _require_among(found[key], *choices[key])
    return found


def _has_form(line: tree.Property) -> bool:
    if line.name.text != "null":
        single = len(line.values) == 1 or line.name.text in _LISTS
        return single and len(_names(line)) == len(line.values)
    match line.values:
        case [tree.Name(text="none") | tree.Number(unit=None)]:
            return True
    return False


def _names(line: tree.Property) -> list[tree.Name]:
    return [value for value in line.values if isinstance(value, tree.Name)]


def _require_among(line: tree.Property, noun: str, known: Collection[str]) -> None:
    for name in (name for name in _names(line) if name.text not in known):
        raise SpecError(hosting.unknown(name.span, name.text, noun, known))


def _is_plain_claim(name: str) -> bool:
    claim = library.word("claim", name)
    return not claim.parameters and not claim.every("limit")


def _word(declared: tree.Declaration, lines: dict[str, tree.Property]) -> library.Word:
    """The host's lines, narrowing those of its view."""
    word = library.declared_word(declared._replace(members=(lines["with"],)))
    # As texts, these words cannot be taken for arguments.
    own = {
        key: line._replace(values=tuple(tree.Text(name.span, name.text) for name in _names(line)))
        for key, line in lines.items()
        if key not in ("with", "null")
    }
    claims = own["assumes"].values if "assumes" in own else ()
    shared = [
        line._replace(given=claims) if line.name.text == "point" else line
        for line in word.properties
        if line.name.text != "designs" or "designs" not in own
    ]
    if "direction" in own:
        shared += library.word("options", "directed").properties
    null = [lines["null"]] if "null" in lines else []
    return word._replace(properties=(*own.values(), *null, *shared))


def _require_parameters(declared: tree.Declaration, hosted: Hosted) -> None:
    (view,) = (library.word("options", name) for name in VIEWS if name in hosted.word.words("with"))
    seen: dict[str, Span] = {}
    for parameter in declared.parameters:
        name, span = parameter.name.text, parameter.name.span
        if (first := seen.setdefault(name, span)) is not span:
            raise SpecError(names.repeated(span, f"`{name}`", first))
        if name == "confidence":
            if getattr(parameter.type, "text", "") != name:
                example = "confidence: confidence = 95%"
                raise SpecError(hosting.misshapen(span, "`confidence`", example))
        elif name in _FACTS + _FIXED or view.reads(name):
            raise SpecError(hosting.reserved_argument(span, name))
        _require_type(parameter.type, ("optional", "list"))
    settle(
        HostedCall(
            name=declared.name.text, arguments=tuple(_defaults(declared.parameters)), hosted=hosted
        )
    )


def _require_type(written: tree.Expression, wrappers: tuple[str, ...]) -> None:
    match written:
        case tree.Name() if written.text in _TYPES:
            return
        case tree.Name():
            raise SpecError(hosting.unknown(written.span, written.text, "types", _TYPES))
        case tree.Call(name=tree.Name(text="one_of"), arguments=choices) if choices and all(
            name is None and isinstance(value, tree.Name) for name, value in choices
        ):
            return
        case tree.Call(name=name, arguments=(tree.Argument(None, inner),)) if name.text in wrappers:
            _require_type(inner, wrappers[wrappers.index(name.text) + 1 :])
            return
    example = "count`, `one_of(mean, median)` or `optional(list(share))"
    raise SpecError(hosting.misshapen(written.span, "a type", example))


def _defaults(parameters: Iterable[tree.Parameter]) -> Iterator[ir.Binding]:
    for parameter in (parameter for parameter in parameters if parameter.default):
        checking = Checking()
        with checking.log.catching():
            value = default_of(parameter, checking)
        checking.log.raise_if_failed()
        yield ir.Binding(name=parameter.name.text, value=value, span=parameter.name.span)


def _require_signature(function: object, what: str, arguments: tuple[str, ...], span: Span) -> None:
    try:
        inspect.signature(function).bind(None, **dict.fromkeys(arguments))  # type: ignore[arg-type]
    except TypeError as problem:
        raise SpecError(hosting.wrong_signature(span, what, arguments, str(problem))) from None
    except ValueError:  # A compiled function may have no signature to read.
        return
