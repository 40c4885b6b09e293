"""The shape of a spec that is still being typed, and so may not parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sclang.checker.sources import portable_path, read_spec
from sclang.diagnostics import NOWHERE, SpecError

_PIECES = re.compile(r'#.*|"[^"\n]*"?|`[^`\n]*`?|\w+|[<>=!]=|\n|\S')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DEFINERS = {
    "let": "let",
    "model": "model",
    "assume": "assume",
    **dict.fromkeys(("study", "synthesis"), "study"),
    **dict.fromkeys(("estimate", "check", "power", "sensitivity"), "result"),
}


class Piece(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(eq=False)
class Phrase:
    """A statement, entry or argument. A bracket in `pieces` stands for all that it holds."""

    outer: Phrase | None
    start: int
    opener: str = ""
    callee: str = ""
    pieces: list[Piece] = field(default_factory=list)
    end: int = 0

    def words(self, before: float = float("inf")) -> list[str]:
        return [piece.text for piece in self.pieces if piece.end < before]

    @property
    def keyword(self) -> str:
        return self.pieces[0].text if self.pieces else ""

    def within(self, *keywords: str) -> Phrase | None:
        found = self.outer
        while found and not (found.keyword in keywords and "=" not in found.words()[:2]):
            found = found.outer
        return found

    @property
    def study(self) -> Phrase | None:
        return self.within("study", "synthesis")


class Definition(NamedTuple):
    kind: str
    name: Piece
    phrase: Phrase
    outline: Outline

    @property
    def source(self) -> str:
        return self.outline.text[self.phrase.pieces[0].start : self.phrase.end].strip()


class Outline:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        self.phrases = list(_phrases(text))
        self._parts: dict[Phrase | None, list[Phrase]] = {}
        for phrase in self.phrases:
            if phrase.pieces:
                self._parts.setdefault(phrase.outer, []).append(phrase)

    def phrase_at(self, offset: int) -> Phrase:
        return max((p for p in self.phrases if p.start <= offset <= p.end), key=lambda p: p.start)

    def definitions(self, study: Phrase | None) -> Iterator[Definition]:
        """Those that a name in `study` can mean, nearest first."""
        if study:
            yield from self._defined_in(study)
        outlines, seen = [self], {self.path.resolve()}
        for outline in outlines:
            yield from outline._defined_in(None)
            outlines += outline._used(seen)

    def parts(self, outer: Phrase | None) -> list[Phrase]:
        return self._parts.get(outer, [])

    def file_of(self, phrase: Phrase) -> Path | None:
        """The file that a `use` or `data` statement names."""
        keyword, written, *_ = [*phrase.words(), "", ""]
        if keyword in ("use", "data") and written.startswith('"') and "\0" not in written:
            return self.path.parent / portable_path(written.strip('"'))
        return None

    def _defined_in(self, outer: Phrase | None) -> Iterator[Definition]:
        for phrase in self.parts(outer):
            if phrase.keyword in _DEFINERS and len(phrase.pieces) > 1:
                yield Definition(_DEFINERS[phrase.keyword], phrase.pieces[1], phrase, self)

    def _used(self, seen: set[Path]) -> Iterator[Outline]:
        for path in filter(None, map(self.file_of, self.parts(None))):
            try:
                text = read_spec(path, NOWHERE)
            except SpecError:  # The diagnostics report it.
                continue
            if path.resolve() not in seen:
                seen.add(path.resolve())
                yield Outline(text, path)


def _phrases(text: str) -> Iterator[Phrase]:
    current = Phrase(None, 0)
    for match in _PIECES.finditer(text):
        mark, start = match[0], match.start()
        while mark in "{};" and current.outer and current.opener != "{":  # It was left open.
            current.end = start
            yield current
            current = current.outer
        if current.outer and mark == _CLOSERS[current.opener]:
            current.end = start
            yield current
            current = current.outer
        elif mark in ("," if current.opener in ("(", "[") else ";\n"):
            current.end = start
            yield current
            current = Phrase(current.outer, match.end(), current.opener, current.callee)
        elif mark != "\n" and not mark.startswith("#"):
            callee = current.pieces[-1].text if current.pieces and mark == "(" else ""
            current.pieces.append(Piece(mark, start))
            if mark in _CLOSERS:
                current = Phrase(current, match.end(), mark, callee)
    unfinished: Phrase | None = current
    while unfinished:
        unfinished.end = len(text)
        yield unfinished
        unfinished = unfinished.outer
