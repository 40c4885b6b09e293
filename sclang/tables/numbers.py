"""A column read as numbers, the way that people type them."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError, data
from sclang.diagnostics.phrases import listing, quoted
from sclang.ir.labels import label_key
from sclang.tables.labels import as_text, distinct_texts
from sclang.tables.table import Table

# Squares of anything larger overflow.
LARGEST = 1e150

_NUMBER = (
    r"[-+]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
)
_NO_PERCENT = "other cells have a percent sign and it has none"
_USUAL_MISSING = {"", "NA"}
_SIGNS = str.maketrans(
    {
        "\u2212": "-",
        "\u2013": "-",
        "\u00a0": " ",
        "\u202f": " ",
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
    if wrong.any():
        found = list(dict.fromkeys(str(cell).strip() for cell in cells[wrong]))
        raise SpecError(data.not_numbers(column.span, table.place(wrong, column), found))
    for code in table.missing:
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
    listed = cells.tolist()
    with suppress(TypeError, ValueError):
        if not "".join(listed).encode().translate(None, b"0123456789.-"):
            return np.fromiter(map(float, [text or "nan" for text in listed]), float, len(listed))
    stored = np.fromiter((isinstance(cell, float) for cell in listed), bool, len(listed))
    numbers = np.zeros(len(cells))
    numbers[stored] = cells[stored]
    texts, codes = distinct_texts(cells[~stored])
    if any("%" in text for text in texts) and (plain := np.abs(numbers) > 0).any():
        cell, place = as_text(listed[plain.argmax()]), table.place(plain, column)
        raise SpecError(data.ambiguous_numbers(column.span, place, cell, _NO_PERCENT))
    numbers[~stored] = np.array(_convert(texts, codes, table.take(~stored), column))[codes]
    return numbers


def _convert(
    texts: list[str], codes: NDArray[np.intp], table: Table, column: ir.Column
) -> list[float]:
    """Infinity stands for a cell that is not a number."""
    whole = "".join(texts)
    if not re.search(r"[^0-9.\-]", "".join(set(texts) - _USUAL_MISSING)):
        with suppress(ValueError):
            return [np.nan if text in _USUAL_MISSING else float(text) for text in texts]
    cleaned = ["" if label_key(t) in table.missing else t.translate(_SIGNS).strip() for t in texts]

    def ambiguous(at: int, reason: str) -> SpecError:
        place = table.place(codes == at, column)
        return SpecError(data.ambiguous_numbers(column.span, place, texts[at], reason))

    if "%" in whole:
        for at, text in enumerate(cleaned):
            if np.isfinite(number := _read(text, ".")) and number:
                raise ambiguous(at, _NO_PERCENT)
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
