"""Rows of a grid that are not data: units, a repeated header, totals and notes."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics.phrases import quoted, quoted_list
from sclang.ir.labels import label_key
from sclang.tables.labels import as_text
from sclang.tables.table import Table
lazy from sclang.tables.grids import Wanted

LONGEST_FOOT = 50
FENCE = "```"
_ROWS_COMPARED = 20
_TOTAL = re.compile(r"((grand|overall|group) )?(total|sum|mean|average|avg)s?:?|overall:?")
_BESIDE_TOTAL = re.compile(r"(median|sd|st(d|andard)?\.? ?dev\w*|se|min\w*|max\w*|n|count)\.?:?")
_BRACKETED = re.compile(r"\(.*\)|\[.*\]|:?-+:?")
_FIGURE = re.compile(r"[-+\u2212]?[\d.,][\d.,/:%eE +-]*")


def without_margins(table: Table, wanted: Wanted, order: Sequence[int]) -> Table:
    """Columns are looked at in `order`, so that most files never need the unwanted ones."""
    table = table.set_aside(_footnotes(table), "padding", "notes under the table")
    table = table.set_aside(_repeated_headers(table, order), "padding", "the header again")
    if len(table) < 3 or sum(map(bool, table.header)) < 2:
        return table
    if units := _units(table, wanted, order):
        reason = f"units under the header: {quoted_list(dict.fromkeys(units))}"
        table = table.set_aside(np.zeros(1, np.intp), "padding", reason)
    if totals := _totals(table, wanted):
        rows = np.arange(len(table) - len(totals), len(table))
        reason = f"a summary of the rows above, from {quoted(totals[0])} on"
        table = table.set_aside(rows, "padding", reason)
    return table


def _texts(table: Table, row: int) -> Callable[[int], str]:
    return lambda at: as_text(table.cells_at(at)[table.rows[row]]).strip()


def _footnotes(table: Table) -> NDArray[np.intp]:
    """Last rows that have one cell of text each, and are set off by an empty row or a fence."""
    first, width = len(table), len(table.header)
    rows = range(len(table) - 1, max(0, len(table) - 1 - LONGEST_FOOT), -1)
    numbers = table.numbering
    set_off = [r for r in rows if numbers[r] - numbers[r - 1] > 1 or _texts(table, r)(0) == FENCE]
    for row in rows if set_off and sum(map(bool, table.header)) > 1 else ():
        only, *others = [*filter(None, map(_texts(table, row), range(width)))]
        if others or not (only == FENCE or any(map(str.isalpha, only))):
            break
        if row in set_off:
            first = row
    return np.arange(first, len(table))


def _repeated_headers(table: Table, order: Sequence[int]) -> NDArray[np.intp]:
    named = [at for at in order if any(map(str.isalpha, table.header[at]))]
    rows = np.arange(len(table) if len(named) > 1 else 0)
    for at in named:
        cells: Any = table.cells_at(at)
        if not len(rows := rows[cells[table.rows[rows]] == table.header[at]]):
            break
    return rows


def _units(table: Table, wanted: Wanted, order: Sequence[int]) -> list[str]:
    """The first row, if it has only brackets, dashes, and words over columns of figures."""
    found = []
    for at in order:
        text, key = _texts(table, 0)(at), label_key(_texts(table, 0)(at))
        if key in wanted.labels:
            return []
        if text and not _BRACKETED.fullmatch(text):
            if key in table.missing or any(map(str.isdigit, text)):
                return []
            below = map(as_text, table.cells_at(at)[table.rows[1:_ROWS_COMPARED]])
            filled = [cell.strip() for cell in below if label_key(cell) not in table.missing]
            if not (filled and all(map(_FIGURE.fullmatch, filled))):
                return []
        found.append(text)
    return list(filter(None, found))


def _totals(table: Table, wanted: Wanted) -> list[str]:
    """The words that begin the last rows, from one such as "Total" that its column has once."""
    words: list[str] = []
    count = 0
    for row in range(len(table) - 1, max(1, len(table) - 1 - LONGEST_FOOT), -1):
        texts = _texts(table, row)
        at = next(at for at in range(len(table.header)) if texts(at))
        key = label_key(texts(at))
        if not (_TOTAL.fullmatch(key) or _BESIDE_TOTAL.fullmatch(key)):
            break
        if key in wanted.labels or label_key(table.header[at]) in wanted.kinds:
            break
        if np.count_nonzero(table.cells_at(at) == table.cells_at(at)[table.rows[row]]) > 1:
            break
        words.append(texts(at))
        if _TOTAL.fullmatch(key):
            count = len(words)
    return words[:count][::-1]
