"""Finds the table in a grid of cells. Its header is the row that has the columns the spec names."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics.phrases import counted
from sclang.ir.labels import label_key
from sclang.ir.layouts import Stack
from sclang.tables.labels import as_text, blank
from sclang.tables.margins import without_margins
from sclang.tables.table import Table

LATEST_HEADER = 50

type Columns = Callable[[int], NDArray[Any]]


class Wanted(NamedTuple):
    """What a spec asks of a file.

    `measured` are the keys of the columns that hold outcomes, and `kinds` of those in which "Total"
    may be a kind like any other. `labels` are the keys of the labels that the spec names.
    """

    columns: Sequence[ir.Column]
    measured: frozenset[str] = frozenset()
    sheets: Sequence[str] = ()
    ranges: Sequence[Stack] = ()
    kinds: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()

    @property
    def keys(self) -> set[str]:
        return {label_key(column.name) for column in self.columns}

    def positions(self, header: Sequence[str]) -> list[int]:
        """Of the columns that are likely to be needed. Totals and notes begin in the first."""
        keys = self.keys
        found = [at for at, name in enumerate(header) if at == 0 or label_key(name) in keys]
        return found if keys and not self.ranges else list(range(len(header)))


class Header(NamedTuple):
    """The greater of two is the likelier: it has more wanted columns, or with none, more cells."""

    found: int
    filled: int
    rows_above: int


def find_header(rows: Iterable[Sequence[Any]], wanted: set[str]) -> Header:
    best = Header(0, 0, 0)
    for at, row in zip(range(LATEST_HEADER), rows, strict=False):
        keys = set(map(label_key, row)) - {""}
        found = len(wanted & keys)
        if (found, 0 if found else len(keys)) > best[:2]:
            best = Header(found, 0 if found else len(keys), at)
        if wanted and found == len(wanted):
            break
    return best


def from_grid(name: str, head: Sequence[Sequence[Any]], body: Columns, wanted: Wanted) -> Table:
    """`head` ends with the header, and `body` gives each column under it.

    Empty rows are not read.
    """
    header = [as_text(cell).strip() for cell in head[-1]] if len(head) else []
    order = list(dict.fromkeys([*wanted.positions(header), *range(len(header))]))
    empty = everything = np.arange(len(body(order[0])) if order else 0)
    for at in order:
        if not len(empty := empty[blank(body(at)[empty])]):
            break
    kept = np.delete(everything, empty)

    @cache
    def cells_at(position: int) -> NDArray[Any]:
        cells = body(position)[kept] if len(empty) else body(position)
        kinds = set(map(type, cells)) if len(cells) and type(cells[0]) is not str else {str}
        return cells.astype(float) if kinds <= {int, float} else cells

    table = Table(name, header, cells_at, kept + len(head) + 1, np.arange(len(kept)))
    if any(as_text(cell).strip() for row in head[:-1] for cell in row):
        above = counted(len(head) - 1, "row")
        table.note(f"The header is in row {len(head)}; {above} above it not read.")
    return without_margins(table, wanted, order)
