"""What each keyword, word of the library and diagnostic code means."""

import textwrap
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sclang.authoring.routes import routes
from sclang.diagnostics.phrases import code_list
from sclang.identification.rules import Evaluation
from sclang.prose.wording import argument_doc, citations, wording
from sclang.syntax import tree
from sclang.syntax.explaining import EXAMPLES
from sclang.vocabulary import library
from sclang.vocabulary.types import NUMERIC, read_type

WIDTH = 100

STATEMENTS = {
    "study": "One study: what was done, what is believed, and what is wanted from it.",
    "synthesis": "Pools the results of several studies, or a table of estimates.",
    "use": "Brings in the studies and definitions of another spec.",
    "let": "Names a value, so that it is written once and can be swept with `over`.",
    "design": "How the study was laid out. The data are checked against it.",
    "data": "Which column plays which role. With no file, the caller supplies the table. `missing` "
    "lists the marks of a missing value, and `sheet` chooses a workbook's sheet.",
    "where": "Keeps only the rows that meet a condition.",
    "phases": "Which labels are baseline, treatment or ignored. Any other label is an error.",
    "groups": "Which labels are control, treatment or ignored. Any other label is an error.",
    "periods": "Which labels are before, after or ignored. Any other label is an error.",
    "recording": "How the outcome was recorded. `recording by COLUMN` allows a mixture.",
    "improvement": "Whether an `increase` or a `decrease` of the outcome is the better.",
    "assignment": "How sessions or start points were assigned at random.",
    "times": "The hypothetical experiment that an effect refers to: treatment starts just after "
    "time A, and the outcome is measured at time B. They matter when a model has trends.",
    "variances": "The known variance components of a reliability study. A sum is confounded.",
    "schedule": "Who is seen when, in a study to simulate. With data, as observed by default.",
    "population": "What is true in a study to simulate. With data, as fitted by default. A term's "
    "name sets its coefficient, `var(term)` and `cov(a, b)` its variation between cases, and "
    "`var(error)` and `autocorrelation` the errors. Behaviour streams take a distribution for "
    "`duration(baseline)` and `interim(baseline)`, and likewise for `treatment`.",
    "model": "Names a model: its `fixed` and `random` terms, and its `errors`.",
    "fixed": "The terms of a model whose coefficients all cases share.",
    "random": "The terms of a model whose coefficients vary, `by` case, series or cluster.",
    "errors": "How a model's errors are correlated over time.",
    "assume": "Names a set of claims, for results to take with `given`.",
    "estimate": "Asks for a result, and names it.",
    "check": "Asks for a result that judges the design or the model.",
    "power": "Asks for a result that plans a study.",
    "sensitivity": "Asks for a result at several values of what it depends on.",
    "given": "The `assume` blocks or bare claims that a result may rest on.",
    "over": "Repeats a result for each value of an argument, constant, time, model or `given`.",
}
# The kind of word that follows a keyword.
KINDS_AFTER = {
    "design": "design",
    "recording": "recording",
    "assignment": "scheme",
    "errors": "errors",
}
# Each kind of word, in the order that a spec needs them.
KINDS = {
    "statement": "Statements",
    "design": "Designs",
    "role": "Roles of columns",
    "recording": "Recording procedures",
    "scheme": "Schemes of random assignment",
    "model": "Models",
    "term": "Terms of a model",
    "errors": "Errors of a model",
    "claim": "Claims",
    "estimand": "Estimands",
    "equation": "Equations of a path model",
    "distribution": "Distributions",
}
_SINGLE_CASE = (
    "multiple_baseline",
    "multiple_probe",
    "reversal",
    "alternating",
    "changing_criterion",
)
_USAGES = {
    "design": "design {}",
    "recording": "recording {}",
    "scheme": "assignment {}",
    "errors": "errors {}",
    "role": "data {{ {} = COLUMN }}",
    "estimand": "estimate NAME = {}",
}
_DESCRIPTIONS = {
    "score": "a plain number on the column's own scale",
    "confidence": "50% to below 100%",
    "facet": "the name of a facet",
    "column": "a column's name",
    "model": "a model's name",
    "equation": "a `regress(...)`",
    "flag": "`true` or `false`",
    "result": "a result's name, or an estimand",
    "label": "a label in quotes, or a number",
    "priced_terms": "a sum of numbers and of terms such as `rater:day`, each times a number",
    "count_to_choose": "the name of a count, with any limit after `<=`",
}


class Entry(NamedTuple):
    """`usage` is a line of a spec, and each of the `facts` has a heading."""

    kind: str
    name: str
    doc: str
    usage: str = ""
    facts: tuple[tuple[str, str], ...] = ()

    def to_text(self) -> str:
        parts = [f"{self.name} ({self.kind})", _wrapped(self.doc, 0)]
        listed = [_wrapped(f"  {heading}: {text}", 6) for heading, text in self.facts]
        parts += [textwrap.indent(self.usage, "    "), "\n".join(listed)]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_markdown(self) -> str:
        usage = self.usage and f"```sclang\n{self.usage}\n```"
        facts = "\n".join(f"- {heading}: {text}" for heading, text in self.facts)
        return "\n\n".join(filter(None, [f"**{self.name}**: {self.doc}", usage, facts]))


def names() -> list[str]:
    words = [name for kind, name in library.sources() if kind != "options"]
    return list(dict.fromkeys([*STATEMENTS, *words, *codes()]))


def names_of(kind: str) -> list[str]:
    return list(STATEMENTS) if kind == "statement" else library.names(kind)


def index() -> str:
    """Every word, by kind."""
    lists = [f"{head}\n{_wrapped('  ' + ', '.join(names_of(k)), 2)}" for k, head in KINDS.items()]
    advice = (
        "`sclang explain NAME` explains any of these, an argument, or the code of a message, such "
        "as `not-identified`. `sclang explain FILE.sc` says what a spec will estimate, and why."
    )
    return "\n\n".join([*lists, _wrapped(advice, 0)]) + "\n"


def argument_entries(name: str) -> list[Entry]:
    """What an argument means to the words that take it, or that take it as a choice."""
    takers: dict[tuple[str, str], list[str]] = {}
    for kind in KINDS.keys() - {"statement", "model"} | {"options"}:
        for word in (library.word(kind, own) for own in library.names(kind)):
            if kind == "options" and word.name not in STATEMENTS:
                continue
            for own, parameter in word.parameters.items():
                if name == own or name in read_type(parameter.type).choices:
                    takers.setdefault((own, describe_argument(word, own)), []).append(word.name)
    facts = [(f"`{own}` in {code_list(sorted(w))}", text) for (own, text), w in takers.items()]
    return [Entry("argument", name, "", "", tuple(sorted(facts)))] if facts else []


def entries(name: str) -> list[Entry]:
    """A name may be several things, as `cluster` is a role and a level."""
    found = []
    if name in STATEMENTS:
        shared = library.word("options", name) if library.declares("options", name) else None
        facts = tuple(_arguments(shared)) if shared else ()
        if choices := library.names(KINDS_AFTER.get(name, "")):
            facts += (("Choices", code_list(choices, "or", most=60)),)
        found.append(Entry("statement", name, STATEMENTS[name], EXAMPLES[name], facts))
    found += [
        word_entry(*key) for key in library.sources() if key[1] == name and key[0] != "options"
    ]
    if name in codes():
        found.append(Entry("diagnostic", name, codes()[name]))
    return found


@cache
def codes() -> dict[str, str]:
    return tomllib.loads((files("sclang.diagnostics") / "codes.toml").read_text(encoding="utf-8"))


def word_entry(kind: str, name: str) -> Entry:
    source = library.sources()[kind, name]
    if kind == "model":
        lines = [line for line in source.text.split("\n") if not line.startswith("#")]
        definition = "\n".join(lines)
        if len(lines) == 1:
            clauses = definition.replace("{ ", "{\n  ").replace("; ", "\n  ")
            definition = clauses.replace(" }", "\n}")
        return Entry(kind, name, source.doc, definition)
    word = library.word(kind, name)
    return Entry(kind, name, source.doc, _usage(word), (*_arguments(word), *word_facts(word)))


def word_facts(word: library.Word) -> list[tuple[str, str]]:
    """What there is to know of a word, beside its arguments."""
    sets = (
        code_list(own.text for own in line.values if isinstance(own, tree.Name))
        for line in word.every("roles")
    )
    facts = [("Needs the roles", "; or ".join(sets))]
    if roles := word.kind == "estimand" and _roles_needed(word):
        facts = [("Needs the roles", roles)]
    listed = {"optional": "May have the roles", "statements": "Statements", "designs": "Designs"}
    facts += [
        (heading, code_list(dict.fromkeys(word.words(key)), most=60))
        for key, heading in listed.items()
    ]
    if set(word.words("designs")) >= set(_SINGLE_CASE):
        facts[-1] = ("Designs", "any single-case design")
    facts += routes(word)
    cited = citations(" ".join(wording(word.kind, word.name).get("methods", "").split()))
    facts.append(("Sources", "; ".join(dict.fromkeys(cited))))
    return [fact for fact in facts if fact[1]]


def _roles_needed(word: library.Word) -> str:
    """Those that a group estimand asks for whatever its arguments. Of a list, any one will do."""
    calls = (*line.values for line in word.every("requires") if not line.when)
    evaluation = Evaluation(word, {})
    wanted = [
        *evaluation.arguments(call)
        for call in calls
        if isinstance(call, tree.Call) and call.name.text == "has_roles"
    ]
    either = (code_list([own] if isinstance(own, str) else own, "or") for own in wanted)
    return "; ".join(dict.fromkeys(either))


def describe_argument(word: library.Word, name: str) -> str:
    """What it is for, and what it takes."""
    doc = argument_doc(word.kind, word.name, name)
    return f"{doc} Takes {describe_parameter(word.parameters[name])}.".strip()


def describe_parameter(parameter: tree.Parameter) -> str:
    type_ = read_type(parameter.type)
    text = _DESCRIPTIONS.get(type_.name, f"a {type_.name}")
    if type_.name in NUMERIC.keys() - _DESCRIPTIONS.keys():
        text = NUMERIC[type_.name].description
        text = "a number " * text.startswith("above") + text
    elif type_.choices:
        text = code_list(type_.choices, "or")
    text += ", or a list of them" * type_.list + ", or a column" * type_.per_series
    text += ", or a result" * type_.or_result
    text += ", or `?` to solve for it" * type_.solvable
    if parameter.default is None:
        return f"{text} ({'optional' if type_.optional else 'required'})"
    return f"{text} (default `{_as_declared(parameter.default)}`)"


def _arguments(word: library.Word) -> Iterator[tuple[str, str]]:
    return ((f"`{name}`", describe_argument(word, name)) for name in word.parameters)


def _usage(word: library.Word) -> str:
    if word.kind not in _USAGES:
        return ""
    required = [
        f"{name} = ..."
        for name, own in word.parameters.items()
        if own.default is None and not read_type(own.type).optional
    ]
    brackets = f"({', '.join(required)})" if required or word.kind == "estimand" else ""
    return _USAGES[word.kind].format(word.name + brackets)


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent=" " * indent, break_on_hyphens=False)


def _as_declared(value: tree.Expression) -> str:
    span = value.span
    assert span.file and span.line and span.column
    line = (files("sclang") / span.file).read_text(encoding="utf-8").split("\n")[span.line - 1]
    return line[span.column - 1 : span.end_column and span.end_column - 1]
