"""A column that may hold either numbers or labels."""

import re
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError, data
from sclang.ir.labels import label_key
from sclang.tables.labels import BLANK, distinct_texts, read_labels
from sclang.tables.numbers import read_numbers
from sclang.tables.table import Table

_LOOKS_NUMERIC = re.compile(r"[-+\u2212]?[., ]*\d[\d., ]*([eE][-+]?\d+)?%?")


class Covariate(NamedTuple):
    """With `labels`, `values` are places in that list. NaN is missing."""

    name: str
    values: NDArray[np.float64]
    labels: list[str]

    @property
    def names(self) -> list[str]:
        """The name of the column of numbers, or of each label's indicator."""
        return [f"{self.name}[{label}]" for label in self.labels] or [self.name]

    def column(self, name: str) -> NDArray[np.float64]:
        if not self.labels:
            return self.values
        return np.where(np.isnan(self.values), np.nan, self.values == self.names.index(name))


def read_covariate(table: Table, column: ir.Column, filled: bool = True) -> Covariate:
    """It holds numbers if most of its different cells are numbers; the rest are then mistakes.

    Stored numbers that all have value labels stand for those labels.
    """
    cells, coded = table.cells(column), list(table.labels_of_values(column))
    is_coded = (
        coded and (np.isin(cells, coded) | np.isnan(read_numbers(table.trial(), column))).all()
    )
    if is_coded or (cells.dtype.kind not in "fiu" and not _mostly_numbers(table, cells)):
        labels = read_labels(table, column)
        values = np.where(labels.codes == BLANK, np.nan, labels.codes)
        found = Covariate(column.name, values, labels.names)
    else:
        found = Covariate(column.name, read_numbers(table, column), [])
    if filled and (blank := np.isnan(found.values)).any():
        raise SpecError(data.blank_cells(column.span, table.place(blank, column), "covariate"))
    table.lacks(np.isnan(found.values), f"`{column.name}`")
    return found


def _mostly_numbers(table: Table, cells: NDArray[Any]) -> bool:
    texts = set(map(" ".join, map(str.split, distinct_texts(cells)[0])))
    words = set(filterfalse(_LOOKS_NUMERIC.fullmatch, texts))
    return len(texts - words - table.missing) > len(set(map(label_key, words)) - table.missing)
