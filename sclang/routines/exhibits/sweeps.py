"""A sweep as sensitivity curves, power curves and grids; or as a forest, if it has no numbers."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, groupby
from math import isfinite
from typing import Any, Literal

import numpy as np

from sclang.figures.exhibits import Band, Chart, ChartPanel, Grid, Mark, Scale, Trace
from sclang.identification.estimands import ResultType
from sclang.routines.exhibits import forests
from sclang.routines.exhibits.sketches import (
    Sketch,
    as_numbers,
    in_words,
    label_of,
    paged,
    pages,
    scale_over,
    trace,
)
from sclang.rows import Row

TARGET_POWER = 0.8
ALPHA = 0.05
MOST_PANELS = 6
MOST_CURVES = 6
MOST_COLUMNS, MOST_ROWS = 12, 22

type Settings = tuple[tuple[str, Any], ...]


class Sweep:
    """The rows of one result. Names in `seconds` are durations."""

    def __init__(self, rows: Sequence[Row], type_: ResultType, seconds: frozenset[str]) -> None:
        self._rows, self._null, self._seconds = rows, type_.null, seconds
        self._points = [row for row in rows if row.primary]
        self._title = in_words(self._points[0].quantity)
        if self._points[0].quantity == "pooled_effect" and type_.metric:
            self._title = f"{in_words(type_.metric)}, pooled"
        self._values = {
            name: list(dict.fromkeys(row.at[name] for row in self._points))
            for name in self._points[0].at
        }

    def sketches(self) -> Iterator[Sketch]:
        numeric = [
            name
            for name, values in self._values.items()
            if len(values) > 1 and all(type(value) in (int, float) for value in values)
        ]
        is_power = self._points[0].quantity == "power"
        if not numeric or not any(_ends(row) for row in self._points):
            yield from self._forest()
        else:
            axis = max(numeric, key=lambda name: len(self._values[name]))
            yield from self._power(axis) if is_power else self._sensitivity(axis)
        varied = [name for name, values in self._values.items() if len(values) > 1]
        if is_power and len(varied) > 1 and all(row.bound_lower is None for row in self._points):
            yield from self._grids(*sorted(varied, key=lambda name: -len(self._values[name]))[:2])

    def _forest(self) -> Iterator[Sketch]:
        groups: dict[str, list[Any]] = {}
        for row in self._points:
            label = self._spelled(tuple(row.at.items()))
            groups.setdefault(label_of(row), []).append(forests.entry_of(label, row, row.estimate))
        caption = f"{self._title} under each choice of {' and '.join(self._values)}."
        return forests.forest(caption, self._title, groups, (), self._null, "sensitivity")

    def _sensitivity(self, axis: str) -> Iterator[Sketch]:
        lines, breakdowns = self._lines(axis), self._breakdowns(axis)
        levels = {"largest_p_value": (ALPHA,)}.get(self._points[0].quantity, ())
        levels = levels if self._null is None else (float(self._null),)
        # The terms of one result may be in different units.
        ends: dict[str | None, list[float]] = {}
        for row in self._points:
            ends.setdefault(row.term, [*levels]).extend(_ends(row))
        panels = []
        for key, rows in lines.items():
            y = scale_over(self._title, ends[rows[0].term])
            x, title = self._x(axis), _joined(key[0], self._spelled(key[1]))
            bands = (*_bands(rows, axis, "outer", y), *_bands(rows, axis, "inner", y))
            curves = tuple(_curves(rows, axis, 0))
            points = curves if len(rows) <= 30 else tuple(c for c in curves if len(c.x) == 1)
            places = tuple(breakdowns.get(key, ()))
            panels.append(ChartPanel(title, x, y, curves, points, bands, levels, places))
        sentences = {
            "The dashed line is no effect.": self._null is not None,
            f"The dashed line is p = {ALPHA}.": self._null is None and bool(levels),
            "A dotted line marks a breakdown point, where the conclusion changes.": bool(
                breakdowns
            ),
            "A band that reaches the edge may have no limit there.": any(
                end is not None and not isfinite(end)
                for row in self._points
                for end in _limits(row)
            ),
        }
        caption = " ".join(
            [f"{self._title} against {axis}.", *compress(sentences, sentences.values())]
        )
        shading = "Confidence interval", "Bounds"
        names = ("Estimate",) * any(panel.bands for panel in panels)
        charts = [Chart(tuple(page), names, shading) for page in pages(panels, MOST_PANELS)]
        return paged(("sensitivity",), caption, charts)

    def _power(self, axis: str) -> Iterator[Sketch]:
        """Curves share a panel, unless they are bounds, whose bands would hide each other."""
        lines, y = self._lines(axis), Scale("Power", 0.0, 1.0)
        bounded = any(row.bound_lower is not None for row in self._points)
        units = dict.fromkeys(unit for unit, _ in lines)
        charts = []
        everything = list(dict.fromkeys(settings for _, settings in lines))
        for choices in [everything] if bounded else pages(everything, MOST_CURVES):
            panels = []
            for unit in units:
                for shown in [[own] for own in choices] if bounded else [choices]:
                    own = [lines.get((unit, settings), []) for settings in shown]
                    curves = tuple(*_curves(rows, axis, at) for at, rows in enumerate(own))
                    styles: Any = ("outer", "inner") if bounded else ("whiskers",)
                    bands = tuple(*_bands(rows, axis, s, y) for rows in own for s in styles)
                    title = _joined(unit, self._spelled(shown[0]) * bounded)
                    panels.append(
                        ChartPanel(title, self._x(axis), y, curves, curves, bands, (TARGET_POWER,))
                    )
            names = () if bounded else tuple(map(self._spelled, choices))
            shading = "Interval", "Bounds"
            charts += [Chart(tuple(page), names, shading) for page in pages(panels, MOST_PANELS)]
        caption = f"Power against {axis}. The dashed line is a power of {TARGET_POWER:.2f}."
        if not bounded and any(row.ci_lower is not None for row in self._points):
            caption += " Bars are intervals for the power itself."
        elif any(row.se is not None for row in self._points):
            caption += " Bars reach two Monte Carlo standard errors to each side."
        return paged(("power",), caption, charts)

    def _grids(self, across: str, upward: str) -> Iterator[Sketch]:
        tables: dict[str, dict[tuple[Any, Any], float | None]] = {}
        for row in self._points:
            title = _joined(label_of(row), self._spelled(self._others(row, across, upward)))
            tables.setdefault(title, {})[row.at[upward], row.at[across]] = row.estimate
        grids = [
            Grid(
                title,
                self._x_label(upward),
                self._x_label(across),
                tuple(map(_shown, rows)),
                tuple(map(_shown, columns)),
                tuple(tuple(cells.get((row, column)) for column in columns) for row in rows),
                TARGET_POWER,
            )
            for title, cells in tables.items()
            for rows in pages(self._ordered(upward), MOST_ROWS)
            for columns in pages(self._ordered(across), MOST_COLUMNS)
        ]
        return paged(("power-grid",), f"Power by {upward} and {across}.", grids)

    def _lines(self, axis: str) -> dict[tuple[str, Settings], list[Row]]:
        """By unit and by the settings of the other axes, each in order along this one."""
        lines: dict[tuple[str, Settings], list[Row]] = {}
        for row in self._points:
            lines.setdefault((label_of(row), self._others(row, axis)), []).append(row)
        return {
            key: sorted(rows, key=lambda row: row.at[axis])
            for key, rows in lines.items()
            if any(map(_ends, rows))
        }

    def _breakdowns(self, axis: str) -> dict[tuple[str, Settings], list[Mark]]:
        found: dict[tuple[str, Settings], list[Mark]] = {}
        x, unit = self._x(axis), " s" * (axis in self._seconds)
        # Rosenbaum's critical gamma is that of the plain signed-rank test.
        ranked = all(", signed-rank" in (row.method or "") for row in self._points)
        for row in self._rows:
            is_gamma = row.quantity == "critical_gamma" and axis == "gamma" and ranked
            if row.quantity != "breakdown" and not is_gamma:
                continue
            if row.bound_lower is not None and row.bound_upper is not None:
                between = f"between {row.bound_lower:g} and {row.bound_upper:g}{unit}"
                mark = Mark((row.bound_lower + row.bound_upper) / 2, f"Breakdown {between}")
            elif row.estimate is None or (is_gamma and not max(x.low, 1) < row.estimate <= x.high):
                continue
            else:
                mark = Mark(row.estimate, f"Breakdown at {row.estimate:.3g}{unit}")
            if mark not in (
                marks := found.setdefault((label_of(row), self._others(row, axis)), [])
            ):
                marks.append(mark)
        return found

    def _ordered(self, name: str) -> list[Any]:
        values: list[Any] = self._values[name]
        return values if any(isinstance(value, str) for value in values) else sorted(values)

    def _others(self, row: Row, *names: str) -> Settings:
        return tuple(pair for pair in row.at.items() if pair[0] not in names)

    def _x(self, axis: str) -> Scale:
        values: list[Any] = self._values[axis]
        return scale_over(self._x_label(axis), values, all(type(own) is int for own in values))

    def _x_label(self, name: str) -> str:
        return in_words(name) + " (s)" * (name in self._seconds)

    def _spelled(self, settings: Settings) -> str:
        return ", ".join(
            f"{name} = {_shown(value)}{' s' * (name in self._seconds)}" for name, value in settings
        )


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _shown(value: float | str | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:g}"


def _limits(row: Row) -> tuple[float | None, ...]:
    if row.quantity == "power" and row.ci_lower is None and row.estimate and row.se is not None:
        return row.estimate - 2 * row.se, row.estimate + 2 * row.se, None, None
    return row.ci_lower, row.ci_upper, row.bound_lower, row.bound_upper


def _ends(row: Row) -> list[float]:
    return [end for end in (row.estimate, *_limits(row)) if end is not None and isfinite(end)]


def _stretches(values: Mapping[Any, tuple[Any, ...] | None]) -> Iterator[list[tuple[Any, ...]]]:
    """Nothing is drawn across a point with no answer."""
    for present, own in groupby(values.items(), lambda pair: pair[1] is not None):
        if present:
            yield [(x, *(rest or ())) for x, rest in own]


def _curves(rows: Sequence[Row], axis: str, group: int) -> Iterator[Trace]:
    values = {
        row.at[axis]: (row.estimate,)
        if row.estimate is not None and isfinite(row.estimate)
        else None
        for row in rows
    }
    for points in _stretches(values):
        x, y = zip(*points, strict=True)
        yield trace(x, y, group)


def _bands(
    rows: Sequence[Row], axis: str, style: Literal["outer", "inner", "whiskers"], y: Scale
) -> Iterator[Band]:
    """An infinite limit runs off the panel."""
    spare = max(y.high - y.low, abs(y.high), 1) * 1e3
    limits = {
        row.at[axis]: _limits(row)[2:] if style == "inner" else _limits(row)[:2] for row in rows
    }
    for points in _stretches({x: None if None in pair else pair for x, pair in limits.items()}):
        x, *ends = zip(*points, strict=True)
        lower, upper = (as_numbers(np.clip(end, y.low - spare, y.high + spare)) for end in ends)
        yield Band(as_numbers(x), lower, upper, style)
