"""Where values fall on a sheet, and the ticks that say so."""

from datetime import date
from functools import lru_cache
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from sclang.figures import lettering
from sclang.figures.exhibits import Scale, Trace
from sclang.figures.sheet import LEADING, NORMAL, SMALL, Pen, Sheet

TICK = 3.0
MINUS = "\N{MINUS SIGN}"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Ticks(NamedTuple):
    """The axis runs from `low` to `high`."""

    low: float
    high: float
    values: tuple[float, ...]
    labels: tuple[str, ...]

    @property
    def widest(self) -> float:
        return max((lettering.width(label, SMALL) for label in self.labels), default=0)


class Axis(NamedTuple):
    """The low end is at `start` on the sheet, and the high end at `end`."""

    ticks: Ticks
    start: float
    end: float

    def __call__(self, values: ArrayLike) -> Any:
        """A value beyond the axis goes to its end."""
        low, high = self.ticks[:2]
        inside = np.minimum(np.maximum(values, low), high)
        share = (inside - low) / (high - low)
        return self.start + share * (self.end - self.start)

    def holds(self, value: float | None) -> bool:
        return value is not None and self.ticks.low <= value <= self.ticks.high


@lru_cache(maxsize=1024)
def ticks_of(scale: Scale, most: int, rounded: bool) -> Ticks:
    """If `rounded`, the axis is lengthened to begin and end at a tick."""
    low, high = scale.low, scale.high
    if high - low <= max(1e-11 * abs(high), 1e-200):
        spare = 1.0 if scale.whole or abs(high) < 1e-200 else abs(high) / 10
        low, high = low - spare * (low != 0), high + spare
    if scale.day_zero is not None:
        return _dates(low, high, most, scale.day_zero)
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=scale.whole, min_n_ticks=2)
    values = np.asarray(locator.tick_values(low, high))
    step = values[1] - values[0]
    reach = step * (1 - 1e-6 if rounded and not scale.closed else 1e-6)
    values = values[(values > low - reach) & (values < high + reach)]
    if scale.closed and low % 1 == 0 and values.min(initial=high) - low > step / 2:
        values = np.r_[low, values]
    low, high = values.min(initial=low), values.max(initial=high)
    return Ticks(low, high, tuple(values.tolist()), _numerals(values.tolist(), step))


def ticks_across(scale: Scale, room: float, rounded: bool = False) -> Ticks:
    """As many as can stand side by side."""
    for most in range(min(int(room / 30), 12), 1, -1):
        ticks = ticks_of(scale, most, rounded)
        gap = np.diff(ticks.values).min(initial=ticks.high - ticks.low)
        if room * gap / (ticks.high - ticks.low) > ticks.widest + 10:
            return ticks
    return ticks_of(scale, 1, rounded)


def _numerals(values: list[float], step: float) -> tuple[str, ...]:
    decimals = -floor(log10(step) + 1e-6)
    largest = max(map(abs, values), default=0)
    if largest >= 1e9 or 0 < largest < 1e-4:
        digits = max(floor(log10(largest) + 1e-9) + decimals, 0)
        texts = ["0" if abs(value) < step / 2 else f"{value:.{digits}e}" for value in values]
    else:
        texts = [f"{value:z{',' * (largest >= 1e4)}.{max(decimals, 0)}f}" for value in values]
    return tuple(text.replace("-", MINUS) for text in texts)


def _dates(low: float, high: float, most: int, day_zero: int) -> Ticks:
    step = ceil((high - low) / most)
    step = step if step <= 2 else 7 * ceil(step / 7)
    values = range(max(ceil(low), 1), floor(high) + 1, step)
    days = [date.fromordinal(min(day_zero + value, date.max.toordinal())) for value in values]
    labels = [
        f"{day.day} {_MONTHS[day.month - 1]}"
        + f" {day.year}" * (at == 0 or day.year != days[at - 1].year)
        for at, day in enumerate(days)
    ]
    return Ticks(low, high, tuple(values), tuple(labels))


def draw_across(
    sheet: Sheet, axis: Axis, y: float, ends: tuple[float, float], numbered: bool = True
) -> None:
    sheet.line(ends, y)
    for x, label in zip(axis(axis.ticks.values), axis.ticks.labels, strict=True):
        sheet.line(x, (y, y + TICK))
        if numbered:
            half = lettering.width(label, SMALL) / 2 + 1
            sheet.write(min(max(x, half), sheet.width - half), y + TICK + 6.5, [label], "middle")


def draw_upward(sheet: Sheet, axis: Axis, x: float, ends: tuple[float, float]) -> None:
    sheet.line(x, ends)
    for y, label in zip(axis(axis.ticks.values), axis.ticks.labels, strict=True):
        sheet.line((x - TICK, x), y)
        sheet.write(x - TICK - 2, y, [label], "end")


def title_across(sheet: Sheet, label: str, ends: tuple[float, float], y: float) -> float:
    """Under the numbers of an axis at `y`. Returns where it ends."""
    lines = sheet.fit(label, ends[1] - ends[0], NORMAL, 2)
    height = LEADING * NORMAL * len(lines)
    sheet.write(sum(ends) / 2, y + 17 + height / 2, lines, "middle", NORMAL)
    return y + 17 + height


def draw_curve(sheet: Sheet, x: Axis, y: Axis, trace: Trace, pen: Pen) -> None:
    """It is cut where it leaves the panel."""
    across, up = np.array(trace.x), np.array(trace.y)
    low, high = y.ticks[:2]
    if low <= up.min() and up.max() <= high:
        sheet.line(x(across), y(up), pen)
        return
    for at in range(len(up) - 1):
        ends = up[at : at + 2].clip(low, high)
        if ends[0] != ends[1]:
            shares = (ends - up[at]) / (up[at + 1] - up[at])
            sheet.line(x(across[at] + shares * (across[at + 1] - across[at])), y(ends), pen)
        elif low <= up[at] <= high and up[at] == up[at + 1]:
            sheet.line(x(across[at : at + 2]), y(ends), pen)
