"""Figures that a paper reports in place of raw data."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log, SpecError, data
from sclang.tables import expressions
from sclang.tables.observations import Reported
from sclang.tables.table import Table

type Numbers = NDArray[np.float64]


def read_reported(table: Table, study: ir.Study, has_mean: NDArray[np.bool_]) -> Reported:
    """A variance may be missing; the count of a mean may not."""
    log = Log()
    with log.catching():
        spread = study.role("sd" if study.has("sd") else "variance")
        variance = admitted(table, spread, lambda values: values >= 0, "0 or more")
    with log.catching():
        role = study.role("count")
        count = admitted(table, role, lambda n: (n >= 1) & (n % 1 == 0), "a whole number from 1 up")
        if (blank := np.isnan(count) & has_mean).any():
            place = table.place(blank, expressions.columns_in(role)[0])
            raise SpecError(data.blank_cells(role.span, place, "count"))
    log.raise_if_failed()
    table.lacks(np.isnan(variance), spread.name)
    return Reported(variance**2 if spread.name == "sd" else variance, count)


def admitted(
    table: Table, role: ir.Binding, admits: Callable[[Numbers], NDArray[np.bool_]], wanted: str
) -> Numbers:
    """A role's numbers, each of which is missing or in range."""
    values = expressions.numbers(table, role.value)
    if (wrong := ~admits(values) & ~np.isnan(values)).any():
        first = values[wrong][table.rows[wrong].argmin()]
        place = table.place(wrong, expressions.columns_in(role)[0])
        raise SpecError(data.impossible_cells(role.span, place, f"`{role.name}`", first, wanted))
    return values
