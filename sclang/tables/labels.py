"""A column read as labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import compress, count
from operator import not_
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
_WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
# As pandas and MATLAB write a missing value. Letter case matters here, since Nan is a name.
_NOT_AVAILABLE = dict.fromkeys(("NaN", "nan", "NaT", "<NA>"), "")
_NUMERAL = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")


class Labels(NamedTuple):
    """`codes` give each row's place in `names`, or BLANK. `merged` lists variant spellings.

    Where names are value labels, as in SPSS, `numbered` gives the place of each stored number.
    """

    names: list[str]
    codes: NDArray[np.intp]
    merged: list[str]
    numbered: Mapping[float, int] = frozendict()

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
        group_of = [BLANK] * (len(self.names) + 1)
        for group, labels in enumerate(groups):
            for label in labels:
                for at in self.positions(label):
                    group_of[at] = group
        return np.array(group_of)[self.codes]


def ranked(numbers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The different numbers in order, and each entry's place. Small codes need no sorting."""
    are_codes = numbers.dtype.kind == "i" and len(numbers) and numbers.min() >= 0
    if are_codes and int(numbers.max()) < 4 * len(numbers):
        present = np.bincount(numbers) > 0
        return present.nonzero()[0], (present.cumsum() - 1)[numbers]
    return np.unique(numbers, return_inverse=True)


def distinct_cells(cells: NDArray[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """Each different cell once, and which of them each row has."""
    if cells.dtype.kind in "fiu":
        distinct, codes = ranked(cells)
        return distinct.tolist(), codes
    index: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(index.__getitem__, _hashable(cells)), np.intp, len(cells))
    return list(index), codes


def _hashable(cells: NDArray[Any]) -> list[Any]:
    """Cells of other kinds give way to their text, as True would be taken for 1."""
    listed = cells.tolist()
    if cells.dtype.kind != "O" or set(map(type, listed)) <= {str, float, date}:
        return listed
    return [cell if isinstance(cell, float) else as_text(cell) for cell in listed]


def distinct_texts(cells: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    distinct, codes = distinct_cells(cells)
    return as_texts(distinct), codes


def as_texts(cells: list[Any]) -> list[str]:
    kinds = set(map(type, cells))
    if kinds == {str}:
        return list(map(_NOT_AVAILABLE.get, cells, cells, strict=True))
    return list(map(str if kinds == {int} else as_text, cells))


def as_text(cell: object) -> str:
    if cell is None:
        return ""
    text = repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)
    return _NOT_AVAILABLE.get(text, text)


def read_labels(table: Table, column: ir.Column) -> Labels:
    """Labels are in natural order ("Case 2" before "Case 10"), whatever the order of the rows."""
    value_labels = table.labels_of_values(column)
    cells = table.cells(column)
    texts, codes = distinct_texts(cells)
    plain = not value_labels and table.missing.isdisjoint(texts)
    if plain and cells.dtype.kind in "iu" and not (cells < 0).any():
        return Labels(texts, codes, [])
    if plain and all(map(_WHOLE.fullmatch, texts)):
        numbers, places = ranked(np.array(texts, np.int64))
        return Labels(list(map(str, numbers.tolist())), places[codes], [])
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
    counts = np.bincount(codes).tolist() if len(spellings) < len(texts) else []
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
    distinct = list(set(listed := _hashable(cells)))
    if blanks := set(compress(distinct, map(not_, map(str.strip, as_texts(distinct))))):
        return np.fromiter(map(blanks.__contains__, listed), bool, len(listed))
    return np.zeros(len(listed), bool)


def natural_order(text: str) -> tuple[list[str | int], str]:
    parts = _DIGITS.split(text)
    parts[1::2] = map(int, parts[1::2])
    return parts, text


def read_filled_labels(table: Table, column: ir.Column, role: str) -> Labels:
    labels = read_labels(table, column)
    if np.count_nonzero(unfilled := labels.codes == BLANK):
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
    if np.count_nonzero(unlisted := (found == BLANK) & (labels.codes != BLANK)):
        names = [labels.names[at] for at in np.unique(labels.codes[unlisted])]
        place = table.place(unlisted, column)
        raise SpecError(data.unlisted_labels(span, place, names, keyword, int(unlisted.sum())))
    return found
