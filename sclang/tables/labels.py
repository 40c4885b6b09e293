"""A column read as labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Span, SpecError, data
from sclang.diagnostics.phrases import listing, quoted_list
from sclang.ir.labels import label_key, label_text
from sclang.tables.table import Table

BLANK = -1
_DIGITS = re.compile(r"([0-9]{1,30})")
_NUMERAL = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")


class Labels(NamedTuple):
    """`codes` give each row's place in `names`, or BLANK. `merged` lists variant spellings.

    Where names are value labels, as in SPSS, `numbered` gives the place of each stored number.
    """

    names: list[str]
    codes: NDArray[np.intp]
    merged: list[str]
    numbered: Mapping[float, int] = MappingProxyType({})

    def positions(self, label: str | float) -> list[int]:
        """The label 1 also matches cells such as 1.0 and 01; the label "1" matches itself."""
        if self.numbered and not isinstance(label, str):
            return [self.numbered[label]] if label in self.numbered else []
        key = label_key(label)
        return [
            at
            for at, name in enumerate(self.names)
            if label_key(name) == key
            or (_NUMERAL.fullmatch(name) and float(name.replace(",", ".")) == label)
        ]

    def recode(self, groups: Sequence[Iterable[str | float]]) -> NDArray[np.intp]:
        """For each row, the group that lists its label, or BLANK."""
        group_of = np.full(len(self.names) + 1, BLANK)
        for group, labels in enumerate(groups):
            for label in labels:
                group_of[self.positions(label)] = group
        return group_of[self.codes]


def distinct_texts(cells: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """Each different cell once, as text, and which of them each row has."""
    if cells.dtype.kind == "f":
        distinct, codes = np.unique(cells, return_inverse=True)
        return list(map(as_text, distinct.tolist())), codes
    listed = cells.tolist()
    if cells.dtype.kind == "O" and not set(map(type, listed)) <= {str, float, date}:
        listed = list(map(as_text, listed))
    index = {cell: at for at, cell in enumerate(dict.fromkeys(listed))}
    codes = np.fromiter(map(index.__getitem__, listed), np.intp, len(listed))
    return list(map(as_text, index)), codes


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    text = repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)
    return "" if text in ("None", "nan", "NaN", "<NA>", "NaT") else text


def read_labels(table: Table, column: ir.Column) -> Labels:
    """Labels are in natural order ("Case 2" before "Case 10"), whatever the order of the rows."""
    cells, value_labels = table.cells(column), table.labels_of_values(column)
    if (
        cells.dtype.kind in "iu"
        and not value_labels
        and cells.min(initial=0) >= 0
        and not any(map(str.isdigit, table.missing))
    ):
        numbers, codes = np.unique(cells, return_inverse=True)
        return Labels(list(map(str, numbers.tolist())), codes, [])
    texts, codes = distinct_texts(cells)
    stored = [float(text or "nan") for text in texts] if value_labels else []
    for at, number in enumerate(stored):
        if label_key(texts[at]) not in table.missing:
            texts[at] = value_labels.get(number, texts[at])
    spellings: dict[str, list[int]] = {}
    for at, text in enumerate(texts):
        spellings.setdefault(label_key(text), []).append(at)
    names: list[str] = []
    merged = []
    code_of = [BLANK] * len(texts)
    counts = np.bincount(codes).tolist()
    for key in sorted(spellings.keys() - table.missing, key=natural_order):
        variants = spellings[key]
        if len(variants) > 1:
            variants.sort(key=lambda at: (-counts[at], texts[at]))
            merged.append(quoted_list(texts[at] for at in variants))
        for at in variants:
            code_of[at] = len(names)
        names.append(label_text(texts[variants[0]]))
    if merged:
        table.note(
            f"In `{column.name}`, these spellings count as one: {listing(merged, 'and also')}."
        )
    numbered = {n: code for n, code in zip(stored, code_of, strict=False) if code != BLANK}
    return Labels(names, np.array(code_of, np.intp)[codes], merged, numbered)


def blank(cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Cells that hold nothing but spaces."""
    if cells.dtype.kind in "fiub":
        return np.isnan(cells)
    texts, codes = distinct_texts(cells)
    return np.array([not text.strip() for text in texts], bool)[codes]


def natural_order(text: str) -> tuple[list[str | int], str]:
    parts = _DIGITS.split(text)
    parts[1::2] = map(int, parts[1::2])
    return parts, text


def read_filled_labels(table: Table, column: ir.Column, role: str) -> Labels:
    labels = read_labels(table, column)
    if (unfilled := labels.codes == BLANK).any():
        raise SpecError(data.blank_cells(column.span, table.place(unfilled, column), role))
    return labels


def listed_groups(
    table: Table,
    column: ir.Column,
    labels: Labels,
    groups: Sequence[Iterable[str | float]],
    keyword: str,
    span: Span,
) -> NDArray[np.intp]:
    """For each row, the group that lists its label. A label that no group lists is an error."""
    found = labels.recode(groups)
    if (unlisted := found == BLANK).any():
        names = [labels.names[at] for at in np.unique(labels.codes[unlisted])]
        place = table.place(unlisted, column)
        raise SpecError(data.unlisted_labels(span, place, names, keyword, int(unlisted.sum())))
    return found
