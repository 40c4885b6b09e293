"""What each keyword, word of the library and diagnostic code means."""

import textwrap
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sclang.authoring.routes import routes
from sclang.diagnostics.phrases import code_list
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
    "data": "Which column plays which role. With no file, the caller supplies the table.",
    "where": "Keeps only the rows that meet a condition.",
    "phases": "Which labels are baseline, treatment or ignored. Any other label is an error.",
    "groups": "Which labels are control, treatment or ignored. Any other label is an error.",
    "periods": "Which labels are before, after or ignored. Any other label is an error.",
    "recording": "How the outcome was recorded. `recording by COLUMN` allows a mixture.",
    "improvement": "Whether an `increase` or a `decrease` of the outcome is the better.",
    "assignment": "How sessions or start points were assigned at random.",
    "times": "The hypothetical experiment: treatment starts just after A, and is measured at B.",
    "variances": "The known variance components of a reliability study. A sum is confounded.",
    "schedule": "A study to simulate. With data, as observed by default.",
    "population": "What is true in a study to simulate. With data, as fitted by default.",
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
_DESCRIPTIONS = {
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
        parts = [f"{self.name} ({self.kind})", textwrap.fill(self.doc, WIDTH)]
        facts = (f"{heading}: {text}".replace("`", "") for heading, text in self.facts)
        listed = [textwrap.fill(f"  {fact}", WIDTH, subsequent_indent="      ") for fact in facts]
        parts += [textwrap.indent(self.usage, "    "), "\n".join(listed)]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_markdown(self) -> str:
        usage = self.usage and f"```sclang\n{self.usage}\n```"
        facts = "\n".join(f"- {heading}: {text}" for heading, text in self.facts)
        return "\n\n".join(filter(None, [f"**{self.name}**: {self.doc}", usage, facts]))


def names() -> list[str]:
    words = [name for kind, name in library.sources() if kind != "options"]
    return list(dict.fromkeys([*STATEMENTS, *words, *codes()]))


def entries(name: str) -> list[Entry]:
    """A name may be several things, as `cluster` is a role and a level."""
    found = []
    if name in STATEMENTS:
        shared = library.word("options", name) if library.declares("options", name) else None
        facts = tuple(_arguments(shared)) if shared else ()
        if choices := library.names(KINDS_AFTER.get(name, "")):
            facts += (("Choices", code_list(choices, "or", most=30)),)
        doc = STATEMENTS[name] + (f" {library.sources()['options', name].doc}" if facts else "")
        found.append(Entry("statement", name, doc, EXAMPLES[name], facts))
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
        return Entry(kind, name, source.doc, "\n".join(lines))
    word = library.word(kind, name)
    facts = list(_arguments(word))
    listed = {"designs": "Designs", "statements": "Statements", "optional": "Optional roles"}
    facts += [
        ("Roles", code_list((n.text for n in line.values if isinstance(n, tree.Name)), most=30))
        for line in word.every("roles")
    ]
    facts += [(head, code_list(word.words(key), most=30)) for key, head in listed.items()]
    facts += routes(word)
    return Entry(kind, name, source.doc, "", tuple(fact for fact in facts if fact[1]))


def describe_parameter(parameter: tree.Parameter) -> str:
    type_ = read_type(parameter.type)
    text = _DESCRIPTIONS.get(type_.name, f"a {type_.name}")
    if type_.name in NUMERIC:
        text = NUMERIC[type_.name].description
    elif type_.choices:
        text = code_list(type_.choices, "or")
    text += ", or a list of them" * type_.list + ", or a column" * type_.per_series
    text += ", or a result" * type_.or_result
    text += ", or `?` to solve for it" * type_.solvable
    if parameter.default is None:
        return f"{text} ({'optional' if type_.optional else 'required'})"
    return f"{text} (default `{_as_declared(parameter.default)}`)"


def _arguments(word: library.Word) -> Iterator[tuple[str, str]]:
    for name, parameter in word.parameters.items():
        yield f"`{name}`", describe_parameter(parameter)
    shared = word.words("with")
    for options in dict.fromkeys(shared):
        if library.word("options", options).parameters:
            yield "Note", library.sources()["options", options].doc


def _as_declared(value: tree.Expression) -> str:
    span = value.span
    assert span.file and span.line and span.column
    line = (files("sclang") / span.file).read_text(encoding="utf-8").split("\n")[span.line - 1]
    return line[span.column - 1 : span.end_column and span.end_column - 1]
