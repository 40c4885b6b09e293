"""Fills in the passages of the library's wording. `stdlib/options.toml` describes their form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from sclang import ir
from sclang.diagnostics.phrases import listing
from sclang.identification.rules import Evaluation
from sclang.ir.spelling import spell
from sclang.prose.wording import shared, wording
from sclang.syntax import tree
from sclang.syntax.parser import parse
from sclang.vocabulary.library import Word

GAP = re.compile(r"\{([^{}]+)\}")
# A one-line passage stands in double quotes itself, so its texts take single ones.
_SINGLE_QUOTED, _DOUBLE = re.compile(r"""(?<![\w"])'([^'"]*)'"""), r'"\1"'
type Where = Mapping[str, str]


class Amount(NamedTuple):
    """A number with its unit."""

    number: float
    text: str


class Settings(dict[str, object]):
    """Values by name, as in a `schedule`."""


class Line(NamedTuple):
    condition: str
    text: str


class Scene(Evaluation):
    """What a passage can mention: all that a rule can, and the public methods of the `speakers`.

    `where` tells the scene apart from the others of a sweep or a pool.
    """

    def __init__(
        self, word: Word, names: dict[str, Any], speakers: Sequence[object], where: Where
    ) -> None:
        super().__init__(word, names)
        self.speakers, self.where = speakers, where

    def value(self, written: tree.Expression) -> Any:
        if isinstance(written, tree.Call):
            for speaker in self.speakers:
                if function := getattr(speaker, written.name.text, None):
                    return function(*self.arguments(written))
        return super().value(written)


def passage(kind: str, name: str, field: str, scenes: Sequence[Scene]) -> list[str]:
    """Each line that applies, once. One that applies in only some scenes says in which."""
    said, unmatched = [], list(scenes)
    for condition, text in lines(wording(kind, name), field):
        if condition == "else":
            among, unmatched = unmatched, list(scenes)
        elif condition:
            among = [scene for scene in scenes if scene.value(expression(condition))]
            matched = set(among)
            unmatched = [scene for scene in unmatched if scene not in matched]
        else:
            among, unmatched = list(scenes), list(scenes)
        if among:
            filled = _filled(text, among)
            said.append(qualified(filled, among, scenes) if field != "equation" else filled)
    return said


def phrase(kind: str, name: str, field: str, *scenes: Scene) -> str:
    return " ".join(passage(kind, name, field, scenes))


def qualified(sentence: str, among: Sequence[Scene], scenes: Sequence[Scene]) -> str:
    limits = []
    for key in among[0].where:
        own = dict.fromkeys(scene.where[key] for scene in among if key in scene.where)
        if len(own) < len({scene.where.get(key) for scene in scenes}):
            names = [f"`{value}`" for value in own]
            limits.append(
                f"with `{key}` = {listing(names, 'or')}" if key else f"in {listing(names)}"
            )
    if not limits:
        return sentence
    return f"{capital(' and '.join(limits))}, {uncapital(sentence)}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def lines(passages: Mapping[str, Any], field: str) -> Iterator[Line]:
    for line in re.split(r"\n(?! )", passages.get(field, "").strip()):
        condition, _, text = " ".join(line.split()).rpartition(" => ")
        if text.startswith("@"):
            yield from lines(shared(text[1:]), field)
        elif text:
            yield Line(condition, text)


@cache
def expression(text: str) -> tree.Expression:
    (parsed,) = parse(f"let it = {_SINGLE_QUOTED.sub(_DOUBLE, text)}", "wording")
    assert isinstance(parsed, tree.Let)
    return parsed.value


def in_words(value: object) -> str:
    match value:
        case Amount():
            return value.text
        case str():
            return value
        case float() | int() if not isinstance(value, bool):
            return f"{value:,.10g}" if float(value).is_integer() else f"{value:.6g}"
        case ir.Items(items=items) | tuple(items):
            return listing(map(in_words, items), most=40)
        case ir.Call(kind="distribution"):
            return "`" + re.sub(r"(mean = [\d.]+)", r"\1 s", spell(value)) + "`"
        case ir.Unknown():
            return "an unknown value"
    return f"`{spell(value).replace('`', '')}`"


def _filled(text: str, scenes: Sequence[Scene]) -> str:
    return GAP.sub(lambda gap: _merged([own.value(expression(gap[1])) for own in scenes]), text)


def _merged(values: list[Any]) -> str:
    """What differs between scenes becomes a range, or else a list."""
    if all(isinstance(value, Settings) for value in values):
        names = dict.fromkeys(*value for value in values)
        each = (f"`{n}` = {_merged([own[n] for own in values if n in own])}" for n in names)
        return listing(each, most=30)
    texts = list(dict.fromkeys(map(in_words, values)))
    if len(texts) > 1 and all(isinstance(value, Amount | float) for value in values):
        values.sort(key=lambda value: getattr(value, "number", value))
        return f"{in_words(values[0])} to {in_words(values[-1])}"
    return listing(filter(None, texts), "or")
