"""The studies and measures of one file, each of which may write its numbers in its own way."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError
from sclang.tables import expressions
from sclang.tables.table import Mask, Table
from sclang.tables.times import Times, read_times
from sclang.tables.units import SPLITS, Grouping, Unit, group_rows, number_runs

type Columns = tuple[NDArray[Any], ...]


def split_rows(table: Table, study: ir.Study) -> dict[Unit, NDArray[np.intp]]:
    """Empty unless the study has a role that splits it."""
    if not any(map(study.has, SPLITS)):
        return {}
    splits = group_rows(table, study, SPLITS)
    order = np.argsort(splits.codes, kind="stable")
    parts = np.split(order, np.bincount(splits.codes).cumsum())
    return dict(zip(splits.units, parts, strict=False))


def split_slices(series: Grouping) -> list[slice]:
    """Rows are sorted by series."""
    split = number_runs(unit.split for unit in series.units)[series.codes]
    return [slice(*ends) for ends in pairwise(np.searchsorted(split, np.arange(split[-1] + 2)))]


def by_split(table: Table, study: ir.Study, read: Callable[[Table], Columns]) -> Columns:
    """Reads all the rows alike if it can: one study may have dates or percentages, another not."""
    try:
        return read(table)
    except SpecError:
        if len(splits := list(split_rows(table, study).values())) < 2:
            raise
    parts = [read(table.take(rows)) for rows in splits]
    back = np.argsort(np.concatenate(splits))
    return tuple(np.concatenate(columns)[back] for columns in zip(*parts, strict=True))


def numbers_by_split(table: Table, study: ir.Study, value: ir.Value) -> NDArray[np.float64]:
    return by_split(table, study, lambda part: (expressions.numbers(part, value),))[0]


def times_by_split(table: Table, study: ir.Study, role: ir.Binding) -> tuple[Times, Mask]:
    """The times, and which of them were dates."""

    def read(part: Table) -> Columns:
        times, dated = read_times(part, role)
        return times, np.full(len(part), dated)

    times, dated = by_split(table, study, read)
    return times, dated
