"""The `time` role: numbers or dates, tidied where they were read off a graph."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError, data
from sclang.tables import expressions
from sclang.tables.dates import holds_dates, note_serials, read_days
from sclang.tables.table import Table

type Times = NDArray[np.float64]

GRAPH_ERROR = 0.25
# Lets thirds that were typed as 0.333 and 0.667 count as a step.
STEP_ERROR = 0.005
FINEST_DIVISION = 4


class Clock(NamedTuple):
    """Counts time in a study's common step. If it is not `regular`, gaps are not whole steps."""

    origin: float
    step: float
    regular: bool

    def occasion(self, time: float) -> float:
        return (time - self.origin) / self.step

    def occasions(self, times: Times, series: NDArray[np.intp]) -> Times:
        counted = (times - self.origin) / self.step
        if not self.regular:
            return counted
        firsts = counted[series.searchsorted(series)]
        whole = np.rint(firsts)
        return np.where(np.abs(firsts - whole) < 0.1, whole, firsts) + np.rint(counted - firsts)


def read_times(table: Table, role: ir.Binding) -> tuple[Times, bool]:
    """The times, and whether they were dates."""
    value = role.value
    if isinstance(value, ir.Column) and holds_dates(table, value):
        times, dated = read_days(table, value, order=None), True
    else:
        times = expressions.numbers(table, value)
        dated = getattr(value, "operator", None) in expressions.DATE_ORDERS
        if isinstance(value, ir.Column):
            note_serials(table, value, times)
    if np.count_nonzero(blank := np.isnan(times)):
        place = table.place(blank, expressions.columns_in(value)[0])
        raise SpecError(data.blank_cells(role.span, place, "time"))
    return times, dated


def find_clock(times: Times, series: NDArray[np.intp]) -> Clock:
    """`times` are sorted within series."""
    gaps = _gaps(times, series)
    origin = float(times.min())
    if not len(gaps):
        return Clock(origin, 1.0, regular=True)
    if (gaps == np.rint(gaps)).all() and gaps.max() < 2**53:
        return Clock(origin, float(np.gcd.reduce(gaps.astype(np.int64))), regular=True)
    for division in range(1, FINEST_DIVISION + 1):
        if step := _common_step(gaps, gaps.min() / division):
            return Clock(origin, step, regular=True)
    return Clock(origin, 1.0, regular=False)


def read_off_graph(times: Times, series: NDArray[np.intp]) -> bool:
    """Whether one study's times are near distinct whole numbers, and not exactly evenly spaced."""
    whole = np.rint(times)
    if np.abs(times - whole).max() > GRAPH_ERROR or (_gaps(whole, series) == 0).any():
        return False
    gaps = _gaps(times, series)
    step = _common_step(gaps, gaps.min()) if len(gaps) else None
    if step is None:
        return True
    counted = (times - times.min()) / step
    return bool(np.abs(counted - np.rint(counted)).max() > STEP_ERROR)


def _gaps(times: Times, series: NDArray[np.intp]) -> Times:
    return (times[1:] - times[:-1])[series[1:] == series[:-1]]


def _common_step(gaps: Times, guess: float) -> float | None:
    multiples = np.rint(gaps / guess)
    step = float(gaps.sum() / multiples.sum())
    return step if np.abs(gaps / step - multiples).max() <= STEP_ERROR else None
