"""A column read as numbers, the way that people type them."""

import re
from contextlib import suppress
from itertools import compress, filterfalse, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError, data
from sclang.diagnostics.phrases import listing, quoted
from sclang.ir.labels import label_key
from sclang.tables.labels import as_text, as_texts, distinct_cells
from sclang.tables.table import BLANKS, Table

# The variance of a variance takes fourth powers, which overflow for numbers not much larger.
LARGEST = 1e60

_NUMBER = (
    r"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][-+]?\d+)?"
)
# For each decimal mark, a line that is not a number.
_NO_NUMBER = {
    mark: re.compile(f"(?m)^(?!{_NUMBER.format(mark=mark, group=group)}$).+")
    for mark, group in (".,", ",.")
}
_PLAIN = b"0123456789.eE+-"
_NO_PERCENT = "other cells have a percent sign and it has none"
_USUAL_MISSING = {"": "nan", "NA": "nan"}
_SIGNS = str.maketrans(
    {
        "\u2212": "-",
        "\u2013": "-",
        "\u2019": "'",
        "\uff0e": ".",
        "\uff0d": "-",
    }
)


def read_numbers(table: Table, column: ir.Column) -> NDArray[np.float64]:
    """NaN where a cell is missing."""
    cells = table.cells(column)
    numbers = cells.astype(float) if cells.dtype.kind in "fiub" else _parse(cells, table, column)
    wrong = np.abs(numbers) > LARGEST
    if np.count_nonzero(wrong):
        found = list(dict.fromkeys(str(cell).strip() for cell in cells[wrong]))
        raise SpecError(data.not_numbers(column.span, table.place(wrong, column), found))
    for code in table.missing - BLANKS:
        with suppress(ValueError):
            numbers[numbers == float(code)] = np.nan
    if value_labels := table.labels_of_values(column):
        absent = [code for code, label in value_labels.items() if label_key(label) in table.missing]
        numbers[np.isin(numbers, absent)] = np.nan
        present = np.intersect1d(numbers, list(value_labels)).tolist()
        if meanings := [f"{code:g} for {quoted(value_labels[code])}" for code in present]:
            table.note(f"`{column.name}` is read as numbers: {listing(meanings, most=5)}.")
    return numbers


def _parse(cells: NDArray[Any], table: Table, column: ir.Column) -> NDArray[np.float64]:
    """A cell that is stored as a number is that number, however the text around it is written."""
    if (found := _if_plain(cells.tolist())) is not None:
        return found
    distinct, codes = distinct_cells(cells)
    stored = np.fromiter(map(isinstance, distinct, repeat(float)), bool, len(distinct))
    numbers = np.zeros(len(distinct))
    numbers[stored] = list(compress(distinct, stored.tolist()))
    texts, places = as_texts(list(compress(distinct, (~stored).tolist()))), np.flatnonzero(~stored)

    def ambiguous(among: NDArray[np.intp], reason: str) -> SpecError:
        place, cell = table.place(np.isin(codes, among), column), as_text(distinct[among[0]])
        return SpecError(data.ambiguous_numbers(column.span, place, cell, reason))

    if (found := _if_plain(texts)) is not None:
        numbers[places] = found
        return numbers[codes]
    tidied = map(" ".join, map(str.split, texts))
    lines = "\n".join("" if label_key(text) in table.missing else text for text in tidied)
    lines = lines.translate(_SIGNS)
    if "%" in lines:
        numbers[places] = _read(lines, ".")
        if len(plain := np.flatnonzero(np.isfinite(numbers) & (numbers != 0))):
            raise ambiguous(plain, _NO_PERCENT)
        lines = re.sub(r"(?m)(?<=.) ?%$", "", lines)
        table.note(f"In `{column.name}`, a cell such as 45% is read as 45.")
    numbers[places] = with_point = _read(lines, ".")
    if "," in lines:
        with_comma = _read(lines, ",")
        failures = int(np.isinf(with_point).sum()), int(np.isinf(with_comma).sum())
        if failures == (0, 0):
            at = lines.count("\n", 0, lines.index(","))
            raise ambiguous(places[at : at + 1], f"{with_point[at]:g} or {with_comma[at]:g}")
        if failures[0] > failures[1]:
            table.note(f"In `{column.name}`, the comma is read as the decimal mark.")
            numbers[places] = with_comma
    return numbers[codes]


def _read(lines: str, mark: str) -> NDArray[np.float64]:
    """A number for each line: NaN if it is empty, and infinity if it is not a number."""
    lines = _NO_NUMBER[mark].sub("inf", lines)
    for group in (" ", "'", "," if mark == "." else "."):
        lines = lines.replace(group, "")
    return _floats(lines.replace(",", ".").split("\n"))


def _if_plain(cells: list[Any]) -> NDArray[np.float64] | None:
    """The numbers, if every cell is text whose signs can be read in only one way."""
    with suppress(TypeError, ValueError):
        signs = "".join(filterfalse(_USUAL_MISSING.__contains__, cells)).encode(errors="replace")
        if not signs.translate(None, _PLAIN):
            return _floats(cells)
    return None


def _floats(texts: list[str]) -> NDArray[np.float64]:
    return np.fromiter(map(float, map(_USUAL_MISSING.get, texts, texts, strict=True)), float)
