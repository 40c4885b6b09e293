"""Finds the table in a grid of cells. Its header is the row that has the columns the spec names."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics.phrases import counted
from sclang.ir.labels import label_key
from sclang.ir.layouts import Stack
from sclang.tables.labels import as_text, blank
from sclang.tables.table import Table

LATEST_HEADER = 50
LONGEST_FOOTNOTE = 50


class Wanted(NamedTuple):
    """What a spec asks of a file. `measured` are the keys of the columns that hold outcomes."""

    columns: Sequence[ir.Column]
    measured: frozenset[str] = frozenset()
    sheets: Sequence[str] = ()
    ranges: Sequence[Stack] = ()

    @property
    def keys(self) -> set[str]:
        return {label_key(column.name) for column in self.columns}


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


def from_grid(name: str, head: Sequence[Sequence[Any]], body: NDArray[Any]) -> Table:
    """`head` ends with the header, and `body` is everything under it. Empty rows are not read."""
    header = [as_text(cell).strip() for cell in head[-1]] if len(head) else []
    empty = np.arange(len(body))
    for at in range(body.shape[1]):
        if not len(empty := empty[blank(body[empty, at])]):
            break
    kept = np.delete(np.arange(len(body)), empty)

    @cache
    def cells_at(position: int) -> NDArray[Any]:
        cells = body[kept, position]
        kinds = set(map(type, cells)) if len(cells) and type(cells[0]) is not str else {str}
        return cells.astype(float) if kinds <= {int, float} else cells

    table = Table(name, header, cells_at, kept + len(head) + 1, np.arange(len(kept)))
    if any(as_text(cell).strip() for row in head[:-1] for cell in row):
        above = counted(len(head) - 1, "row")
        table.note(f"The header is in row {len(head)}; {above} above it not read.")
    table = table.set_aside(_footnotes(body, kept, header), "padding", "notes under the table")
    repeats = _repeated_headers(body, kept[table.rows], header)
    return table.set_aside(repeats, "padding", "the header again")


def _footnotes(body: NDArray[Any], kept: NDArray[np.intp], header: list[str]) -> NDArray[np.intp]:
    """Last rows that have one cell of text each, and are set off by an empty row."""
    first = len(kept)
    if sum(map(bool, header)) > 1:
        for at in range(len(kept) - 1, max(0, len(kept) - 1 - LONGEST_FOOTNOTE), -1):
            filled = [cell for cell in body[kept[at]] if as_text(cell).strip()]
            if len(filled) > 1 or not any(map(str.isalpha, as_text(filled[0]))):
                break
            if kept[at] - kept[at - 1] > 1:
                first = at
    return np.arange(first, len(kept))


def _repeated_headers(
    body: NDArray[Any], kept: NDArray[np.intp], header: list[str]
) -> NDArray[np.intp]:
    named = [at for at, name in enumerate(header) if any(map(str.isalpha, name))]
    rows = np.arange(len(kept) if len(named) > 1 else 0)
    for at in named:
        if not len(rows := rows[body[kept[rows], at] == header[at]]):
            break
    return rows
