"""Checks a value against the type that the standard library declares for it."""

from sclang import ir
from sclang.checker import facets
from sclang.checker.quantities import check_number, check_range, conform
from sclang.checker.scope import Checking, Scope
from sclang.diagnostics import NOWHERE, SpecError, names, values
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.hosted import HostedCall
from sclang.vocabulary.types import NUMERIC, Type, read_type
lazy from sclang.checker.models import check_model_name
lazy from sclang.checker.requests import check_target

_NOUNS = {
    "recording": "recording procedure",
    "errors": "error structure",
    "scheme": "assignment scheme",
}
_EXAMPLES = {
    "model": "MB1",
    "result": "g",
    "flag": "true",
    "label": '"A"',
    "column": "age",
    "facet": "classroom",
    "count_to_choose": "[sites, rater <= 4]",
    "priced_terms": "300 + 80 * rater:day",
    "probability": "80%",
}


def check_value(written: tree.Expression, type_: Type, scope: Scope, what: str) -> ir.Value:
    """`what` names the value in messages."""
    if type_.solvable and isinstance(written, tree.Unknown):
        return ir.Unknown()
    if isinstance(written, tree.Unknown):
        raise SpecError(values.gap(written.span, what, type_.choices or library.names(type_.name)))
    if type_.or_result and not type_.list and _names_result(written, scope):
        type_ = Type("result")
    if type_.name in facets.CHECKERS and not type_.list:
        return facets.CHECKERS[type_.name](written, scope, what)
    if type_.name in NUMERIC and not type_.list:
        return check_number(written, type_, scope, what)
    if (constant := _constant(written, type_, scope, what)) is not None:
        return constant
    if type_.list:
        return ir.Items(items=check_items(written, type_._replace(list=False), scope, what))
    # Models and results hold calls of their own, so their checkers import this module.
    if type_.name == "model":
        return check_model_name(written, scope, what)
    if type_.name == "result":
        return check_target(written, scope)
    if type_.name in ("one_of", "flag"):
        return _choice(written, type_, what)
    if type_.name == "label":
        return _label(written, scope, what)
    if type_.name == "column" and isinstance(written, tree.Name):
        return ir.Column(name=written.text, span=written.span)
    if type_.name == "column":
        raise SpecError(values.constant_for_column(written.span, what))
    return check_call(written, type_.name, scope)


def _names_result(written: tree.Expression, scope: Scope) -> bool:
    if isinstance(written, tree.Name):
        return written.text not in scope.visible("let")
    return isinstance(written, tree.Call | tree.Member)


def check_items(
    written: tree.Expression, item: Type, scope: Scope, what: str
) -> tuple[ir.Value, ...]:
    """A list, a range, or one value standing for a list of one."""
    if isinstance(written, tree.Operation) and written.operator == ".." and item.name in NUMERIC:
        return tuple(conform(q, written, item, what) for q in check_range(written, scope, what))
    listed = written.items if isinstance(written, tree.Items) else (written,)
    if not listed:
        raise SpecError(values.wrong_type(written.span, what, "a list with items", "`[a, b]`"))
    checked = []
    for part in listed:
        with scope.log.catching():
            checked.append(check_value(part, item, scope, what))
    if len(checked) < len(listed):
        raise SpecError
    return tuple(checked)


def check_call(written: tree.Expression, kind: str, scope: Scope) -> ir.Call:
    """A word of the library. One that needs no arguments may drop its brackets."""
    noun = _NOUNS.get(kind, kind)
    if isinstance(written, tree.Name):
        written = tree.Call(written.span, written, ())
    if isinstance(written, tree.Unknown):
        raise SpecError(values.gap(written.span, f"the {noun}", library.names(kind)))
    if not isinstance(written, tree.Call):
        example = f"`{library.names(kind)[0]}`"
        raise SpecError(values.wrong_type(written.span, "this", f"the name of a {noun}", example))
    name = written.name
    hosted = scope.checking.hosted if kind == "estimand" else {}
    if name.text not in hosted and not library.declares(kind, name.text):
        raise SpecError(names.unknown(name.span, name.text, noun, [*hosted, *library.names(kind)]))
    word = hosted[name.text].word if name.text in hosted else library.word(kind, name.text)
    if word.every("per_facet"):
        word = facets.with_counts(word, written.span, scope)
    given, complete = _match_arguments(written, word, scope)
    arguments = []
    for parameter in word.parameters.values():
        with scope.log.catching():
            arguments.append(_argument(written, parameter, given, complete, scope))
    if not complete or len(arguments) < len(word.parameters):
        raise SpecError
    call = ir.Call(kind=kind, name=name.text, arguments=tuple(arguments), span=written.span)
    return HostedCall(**vars(call), hosted=hosted[name.text]) if name.text in hosted else call


def _match_arguments(
    call: tree.Call, word: library.Word, scope: Scope
) -> tuple[dict[str, tree.Expression], bool]:
    """Arguments by name, and whether all found a place.

    Only those that are required, or that the word lists as `positional`, may go without a name.
    """
    known = list(word.parameters)
    unnamed = word.words("positional") or [n for n in known if _is_required(word.parameters[n])]
    given: dict[str, tree.Expression] = {}
    for position, (name, value) in enumerate(call.arguments):
        if name is None and position >= len(unnamed):
            scope.log.add(values.unnamed_argument(value.span, word.name, len(unnamed), known))
        elif name is not None and name.text not in known:
            scope.log.add(values.unknown_argument(name.span, word.name, name.text, known))
        elif (key := name.text if name else unnamed[position]) in given:
            scope.log.add(names.repeated(value.span, f"`{key}`", given[key].span))
        else:
            given[key] = value
    return given, len(given) == len(call.arguments)


def _is_required(parameter: tree.Parameter) -> bool:
    return parameter.default is None and not read_type(parameter.type).optional


def _argument(
    call: tree.Call,
    parameter: tree.Parameter,
    given: dict[str, tree.Expression],
    complete: bool,
    scope: Scope,
) -> ir.Binding:
    name, type_ = parameter.name.text, read_type(parameter.type)
    if name in given:
        value = check_value(given[name], type_, scope, f"`{name}`")
        return ir.Binding(name=name, value=value, span=given[name].span)
    if parameter.default is not None:
        return ir.Binding(name=name, value=default_of(parameter, scope.checking), span=NOWHERE)
    if type_.optional:
        return ir.Binding(name=name, value=None)
    if not complete:
        raise SpecError  # It may be the argument that was misspelt.
    raise SpecError(values.missing_argument(call.span, call.name.text, name, example_of(type_)))


def default_of(parameter: tree.Parameter, checking: Checking) -> ir.Value:
    if parameter.default is None:
        return None
    type_, what = read_type(parameter.type), f"`{parameter.name.text}`"
    return check_value(parameter.default, type_, Scope(checking, "stdlib"), what)


def example_of(type_: Type) -> str:
    if type_.name in NUMERIC and type_.name not in _EXAMPLES:
        return "10 s" if NUMERIC[type_.name].is_duration else "10"
    return type_.choices[0] if type_.choices else _EXAMPLES.get(type_.name, "...")


def _constant(written: tree.Expression, type_: Type, scope: Scope, what: str) -> ir.Constant | None:
    """A `let` is checked as whatever type its use expects. The type's own names come first."""
    if not isinstance(written, tree.Name) or written.in_backticks:
        return None
    if type_.name == "column" or type_.name in facets.CHECKERS:
        return None
    if written.text in type_.choices or written.text in scope.visible(type_.name):
        return None
    if (definition := scope.find("let", written)) is None:
        return None
    assert isinstance(definition.statement, tree.Let)
    with scope.checking.expanding(definition, written.span):
        value = check_value(definition.statement.value, type_, definition.scope, what)
    scope.checking.constant_types.setdefault(written.text, type_)
    return ir.Constant(name=written.text, value=value)


def _choice(written: tree.Expression, type_: Type, what: str) -> str | bool:
    choices = type_.choices or ("true", "false")
    if not isinstance(written, tree.Name | tree.Text):
        raise SpecError(values.wrong_type(written.span, what, "a word", f"`{choices[0]}`"))
    word = written.text if isinstance(written, tree.Name) else written.value
    if word not in choices:
        raise SpecError(values.unknown_choice(written.span, what, word, choices))
    return word if type_.choices else word == "true"


def _label(written: tree.Expression, scope: Scope, what: str) -> ir.Value:
    match written:
        case tree.Text():
            return written.value
        case tree.Name(text="true" | "false"):
            return written.text
        case tree.Name():
            example = f'`"{written.text}"`'
            raise SpecError(values.wrong_type(written.span, what, "a label in quotes", example))
    return check_number(written, Type("score"), scope, what)
