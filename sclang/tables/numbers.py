"""A column read as numbers, the way that people type them."""

import re
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError, data
from sclang.ir.labels import label_key
from sclang.tables.labels import distinct_texts
from sclang.tables.table import Table

# Squares of anything larger overflow.
LARGEST = 1e150

_NUMBER = (
    r"[-+]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
)
_SIGNS = str.maketrans({"\u2212": "-", "\u2013": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'"})


def read_numbers(table: Table, column: ir.Column) -> NDArray[np.float64]:
    """NaN where a cell is missing."""
    cells = table.cells(column)
    if cells.dtype.kind in "fiub":
        numbers = cells.astype(float)
        wrong = np.abs(numbers) > LARGEST
    else:
        texts, codes = distinct_texts(cells)
        distinct = np.array(_convert(texts, codes, table, column))
        numbers, wrong = distinct[codes], (np.abs(distinct) > LARGEST)[codes]
    if wrong.any():
        found = list(dict.fromkeys(str(cell).strip() for cell in cells[wrong]))
        raise SpecError(data.not_numbers(column.span, table.place(wrong, column), found))
    for code in table.missing:
        with suppress(ValueError):
            numbers[numbers == float(code)] = np.nan
    return numbers


def _convert(
    texts: list[str], codes: NDArray[np.intp], table: Table, column: ir.Column
) -> list[float]:
    """Infinity stands for a cell that is not a number."""
    whole = "".join(texts)
    if not re.search(r"[^0-9.\-]", whole):
        with suppress(ValueError):
            return [float(text or "nan") for text in texts]
    cleaned = ["" if label_key(t) in table.missing else t.translate(_SIGNS).strip() for t in texts]

    def ambiguous(at: int, reason: str) -> SpecError:
        place = table.place(codes == at, column)
        return SpecError(data.ambiguous_numbers(column.span, place, texts[at], reason))

    if "%" in whole:
        for at, text in enumerate(cleaned):
            if np.isfinite(number := _read(text, ".")) and number:
                raise ambiguous(at, "other cells have a percent sign and it has none")
        cleaned = [text.removesuffix("%").rstrip() or text for text in cleaned]
        table.note(f"In `{column.name}`, a cell such as 45% is read as 45.")
    with_point = [_read(text, ".") for text in cleaned]
    if "," not in whole:
        return with_point
    with_comma = [_read(text, ",") for text in cleaned]
    failures = with_point.count(np.inf), with_comma.count(np.inf)
    if failures == (0, 0):
        for at in (at for at, text in enumerate(cleaned) if "," in text):
            raise ambiguous(at, f"{with_point[at]:g} or {with_comma[at]:g}")
    if failures[0] <= failures[1]:
        return with_point
    table.note(f"In `{column.name}`, the comma is read as the decimal mark.")
    return with_comma


def _read(text: str, mark: str) -> float:
    if not text:
        return np.nan
    group = "," if mark == "." else "."
    if not re.fullmatch(_NUMBER.format(mark=mark, group=group), text):
        return np.inf
    return float(re.sub(f"[{group} ']", "", text).replace(",", "."))
