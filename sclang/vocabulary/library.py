"""Finds the standard library's declarations, and parses each when it is first wanted."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sclang.syntax import tree
from sclang.syntax.parser import parse
from sclang.vocabulary.types import Type, read_type

# A declaration starts at the margin, under its doc comment, and runs to the next blank line.
_DECLARATION = re.compile(r"^((?:#.*\n)*)(\w+) (\w+).*(?:\n.+)*", re.MULTILINE)


class Word(NamedTuple):
    """A declared word, with everything that it takes `with` shared options."""

    kind: str
    name: str
    parameters: Mapping[str, tree.Parameter]
    properties: tuple[tree.Property, ...]
    lets: Mapping[str, tree.Expression]

    def every(self, name: str) -> list[tree.Property]:
        return [found for found in self.properties if found.name.text == name]

    def words(self, name: str) -> list[str]:
        """The names or texts listed after a property, as in `roles time, phase`."""
        return [
            value.text if isinstance(value, tree.Name) else value.value
            for found in self.every(name)
            for value in found.values
            if isinstance(value, tree.Name | tree.Text)
        ]

    def type_of(self, argument: str) -> Type:
        """An argument that is not declared is one that the design adds `per_facet`."""
        if argument in self.parameters:
            return read_type(self.parameters[argument].type)
        return read_type(self.every("per_facet")[0].values[0])

    def reads(self, *names: str) -> bool:
        """Whether a rule mentions any of these names."""
        pending: list[object] = [self.properties, *self.lets.values()]
        while pending:
            node = pending.pop()
            if isinstance(node, tree.Name) and node.text in names:
                return True
            pending.extend(node if isinstance(node, tuple) else ())
        return False


class Source(NamedTuple):
    file: str
    line: int
    text: str
    doc: str


@cache
def sources() -> Mapping[tuple[str, str], Source]:
    """Each declaration's text, by kind and name."""
    return {
        (match[2], match[3]): Source(
            f"stdlib/{file}", text.count("\n", 0, match.start()), match[0], doc_text(match[1])
        )
        for file, text in _files()
        for match in _DECLARATION.finditer(text)
    }


def names(kind: str) -> list[str]:
    return [name for found, name in sources() if found == kind]


def declares(kind: str, name: str) -> bool:
    return (kind, name) in sources()


@cache
def statement(kind: str, name: str) -> tree.Statement:
    source = sources()[kind, name]
    (parsed,) = parse("\n" * source.line + source.text, source.file)
    return parsed


@cache
def word(kind: str, name: str) -> Word:
    declared = statement(kind, name)
    assert isinstance(declared, tree.Declaration)
    return declared_word(declared)


def declared_word(declared: tree.Declaration) -> Word:
    found = Word(
        declared.keyword.text,
        declared.name.text,
        {parameter.name.text: parameter for parameter in declared.parameters},
        tuple(member for member in declared.members if isinstance(member, tree.Property)),
        {let.name.text: let.value for let in declared.members if isinstance(let, tree.Let)},
    )
    for shared in (word("options", options) for options in found.words("with")):
        inherited = {k: v for k, v in shared.parameters.items() if k not in found.parameters}
        found = found._replace(
            parameters={**found.parameters, **inherited},
            properties=found.properties + shared.properties,
            lets={**shared.lets, **found.lets},
        )
    return found


def _files() -> Iterator[tuple[str, str]]:
    for file in sorted((files("sclang") / "stdlib").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".sc"):
            yield file.name, file.read_text(encoding="utf-8")


def doc_text(comment: str) -> str:
    return " ".join(line.lstrip("# ") for line in comment.splitlines())
