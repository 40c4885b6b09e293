"""A diagnostic, where it points, and how diagnostics are gathered and raised."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

lazy from sclang.diagnostics.rendering import render

MOST_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Span:
    """A stretch of one line of a spec, counted from 1.

    All spans are equal, so that nodes which carry them compare by meaning alone.
    """

    file: str | None = None
    line: int | None = None
    column: int | None = None
    end_column: int | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Span)

    def __hash__(self) -> int:
        return 0


NOWHERE = Span()


class Place(NamedTuple):
    """Cells of a table. A file's rows are numbered as a spreadsheet shows them."""

    file: str
    rows: tuple[int, ...] = ()
    column: str | None = None


@dataclass(frozen=True)
class Diagnostic:
    """What is wrong (`message`), what to do (`help`), and where in the spec and the data."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    help: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    end_column: int | None = None
    source_line: str | None = None
    data: Place | None = None

    def at(self, span: Span) -> Diagnostic:
        """This diagnostic, pointed at `span` unless its own place is at least as exact."""
        is_placed = self.line or (self.file and not span.line)
        return self if is_placed else replace(self, **vars(span))

    def quoting(self, sources: Mapping[str, str]) -> Diagnostic:
        if self.line is None or self.file is None or self.file not in sources:
            return self
        return replace(self, source_line=_lines(sources[self.file])[self.line - 1])

    def to_dict(self) -> dict[str, Any]:
        place = self.data and self.data._replace(rows=self.data.rows[:MOST_ROWS])._asdict()
        return {**vars(self), "data": place}

    def __str__(self) -> str:
        return render(self)


@lru_cache(maxsize=1)
def _lines(text: str) -> list[str]:
    """A long spec may have a diagnostic in every study."""
    return text.split("\n")


def error(code: str, span: Span, message: str, help: str, data: Place | None = None) -> Diagnostic:
    return Diagnostic("error", code, message, help, **vars(span), data=data)


def warning(code: str, span: Span, message: str, help: str) -> Diagnostic:
    return Diagnostic("warning", code, message, help, **vars(span))


class SpecError(Exception):
    """A spec or its data cannot be used; `diagnostics` say why.

    Inside the compiler, one with no diagnostics abandons work whose cause is reported already.
    """

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self.args

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Log:
    """Gathers diagnostics, each once, so that one run reports every independent mistake."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}
        self.failed = False

    def add(self, *diagnostics: Diagnostic) -> None:
        self._found.update(dict.fromkeys(diagnostics))
        self.failed |= any(found.severity == "error" for found in diagnostics)

    @contextmanager
    def catching(self, span: Span = NOWHERE) -> Iterator[None]:
        try:
            yield
        except SpecError as problem:
            self.add(*(found.at(span) for found in problem.diagnostics))
            self.failed = True

    def raise_if_failed(self) -> None:
        if self.failed:
            raise SpecError(*self.diagnostics)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """In the order of the spec."""
        return tuple(sorted(self._found, key=lambda d: (d.file or "", d.line or 0, d.column or 0)))
