"""The graph of a single-case study, with or without a model's lines."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError
from sclang.figures.exhibits import CaseGraph, CasePanel, Mark, Scale
from sclang.ir.spelling import spell
from sclang.routines.case_level.pairs import criteria
from sclang.routines.exhibits import residuals
from sclang.routines.exhibits.predictions import Predictions
from sclang.routines.exhibits.sessions import Sessions, conditions_in
from sclang.routines.exhibits.sketches import (
    MOST_POINTS,
    Sketch,
    capitalised,
    label_of,
    of_split,
    paged,
    pages,
    scale_over,
)
from sclang.routines.scales import ceiling
from sclang.tables.expressions import columns_in
from sclang.tables.observations import Observations
from sclang.tables.single_case import DATED
from sclang.tables.splits import times_by_split
from sclang.tables.units import Unit

MOST_PANELS = 6
STAGGERED = ("multiple_baseline", "multiple_probe")
_WITHIN = ("cluster", "case", "series")
_UNITS = {"percent": "%", "proportion": "proportion", "per_minute": "per minute", "count": "count"}


def graphs_of(data: Observations) -> dict[Unit, Graph]:
    """One for each study and measure in a file. Reported means have no sessions to draw."""
    if not data.study.has("outcome"):
        return {}
    data = replace(data, table=data.table.trial())
    zeros: dict[Unit, int] = {}
    if DATED in data.row_notes:
        days, dated = times_by_split(data.table, data.study, data.study.role("time"))
        for unit, row in zip(data.units, data.starts.tolist(), strict=False):
            if dated[row]:
                zeros[unit.split] = int(np.floor(days[row]) - np.floor(data.time[row]))
    return {
        unit: Graph(own, zeros.get(unit))
        for unit, own in data.splits().items()
        if own.observed.any()
    }


class Graph:
    def __init__(self, study: Observations, day_zero: int | None) -> None:
        assert study.study.design is not None
        self._study, self._day_zero, self._design = study, day_zero, study.study.design.name
        self._unit = study.units[0].split
        self._conditions = conditions_in(study)
        self._criteria = np.full(len(study.time), np.nan)
        if study.study.has("criterion"):
            with suppress(SpecError):  # Any result that needs them says what is wrong.
                self._criteria = criteria(study)
        self._series = [
            Sessions(study, at, self._conditions, self._criteria, day_zero)
            for at in range(len(study.units))
        ]

    def observed(self) -> Iterator[Sketch]:
        caption = f"Outcomes by session{of_split(self._unit)}. {self._conventions()}"
        return paged((*self._unit[1:3], "graph"), caption, self._plots(Predictions({}, ""), ()))

    def modelled(self, predictions: Predictions) -> Iterator[Sketch]:
        first, last = self._x.low, self._x.high
        times = [
            Mark(at, f"{name} = {self._when(at)}")
            for at, name in zip(predictions.times, "AB", strict=False)
        ]
        near = tuple(own for own in times if 2 * first - last <= own.at <= 2 * last - first)
        plots = self._plots(predictions, near)
        caption = (
            f"Outcomes and fitted lines{of_split(self._unit)}. "
            f"Solid grey lines come from {predictions.source}."
        )
        if any(panel.projected for plot in plots for panel in plot.panels):
            caption += " Dashed grey lines project the baseline, as if treatment had not begun."
        if any(_leaves_scale(panel) for plot in plots for panel in plot.panels):
            caption += " Lines are cut where they leave the scale."
        if times:
            caption += (
                f" The effect size is that of treatment begun just after {times[0].label}, "
                f"measured at {times[1].label}."
            )
        caption += "".join(
            f" {own.label[0]} lies off the graph." for own in times if own not in near
        )
        yield from paged((*self._unit[1:3], "fitted"), f"{caption} {self._conventions()}", plots)
        series = zip(self._study.units, self._series, strict=True)
        fits = [(own, fit) for unit, own in series for fit in predictions.series.get(unit, ())]
        yield from residuals.of_sessions(self._unit, fits, self._x)

    def _when(self, time: float) -> str:
        return f"{'day ' * (self._day_zero is not None)}{time:.8g}"

    def _conventions(self) -> str:
        said = "Dashed vertical lines separate phases. No line crosses one, or a missing session."
        if self._design == "alternating":
            said = "Each condition's sessions are joined, except across one with no outcome."
        if np.diff(self._study.starts).max() > MOST_POINTS:
            said += " Long series show only the highest and lowest point of each stretch."
        return said

    def _plots(self, predictions: Predictions, times: tuple[Mark, ...]) -> list[CaseGraph]:
        units, places = self._study.units, [mark.at for mark in times]
        x = replace(self._x, low=min([self._x.low, *places]), high=max([self._x.high, *places]))
        panels = [
            self._series[at].panel(
                label_of(units[at], _WITHIN), self._y[at], predictions.series.get(units[at], ())
            )
            for at in self._order
        ]
        panels = _with_room_for_lines(panels)
        names: tuple[str, ...] = ()
        if self._design == "alternating":
            names = tuple(self._conditions.values())
        return [
            CaseGraph(x, tuple(page), self._design in STAGGERED, names, times)
            for page in self._pages(panels)
        ]

    def _pages(self, panels: list[CasePanel]) -> list[Sequence[CasePanel]]:
        """A case's series stay together if they can."""
        cases: dict[Unit, list[CasePanel]] = {}
        for at, panel in zip(self._order, panels, strict=True):
            cases.setdefault(self._study.units[at].up_to("case"), []).append(panel)
        if (most := max(map(len, cases.values()))) > MOST_PANELS:
            return [*pages(own, MOST_PANELS) for own in cases.values()]
        together = pages(list(cases.values()), MOST_PANELS // most)
        return [[*own for own in page] for page in together]

    @cached_property
    def _order(self) -> list[int]:
        """By the start of treatment, with the series of one case together."""
        cases = [unit.up_to("case") for unit in self._study.units]
        starts = [own.first_treated for own in self._series]
        firsts: dict[Unit, tuple[float, int]] = {}
        for at, case in enumerate(cases):
            firsts[case] = min(firsts.get(case, (np.inf, at)), (starts[at], at))
        return sorted(range(len(cases)), key=lambda at: (firsts[cases[at]], starts[at]))

    @cached_property
    def _x(self) -> Scale:
        time, dated = self._study.time, self._day_zero is not None
        label = "Date" if dated else _title(self._study.study.role("time").value)
        whole = bool((time % 1 == 0).all())
        return Scale(label, float(time.min()), float(time.max()), whole, self._day_zero)

    @cached_property
    def _y(self) -> list[Scale]:
        """Series that were recorded alike share a scale, so that they can be compared by eye."""
        study, procedure = self._study, self._study.measurement.procedure
        name = self._unit.measure or _title(study.study.role("outcome").value)
        scales, tops = {}, ceiling(study)
        for at in set(procedure.tolist()):
            call, rows = study.measurement.procedures[at], procedure[study.series] == at
            values = np.r_[study.outcomes[rows, 0], self._criteria[rows]]
            values = values[~np.isnan(values)]
            limits = [*tops[procedure == at].tolist(), call.get("min"), call.get("max")]
            if len(values):
                limits += [values.min(), values.max()]
                # A free score begins at zero unless that would flatten it.
                from_zero = call.name != "score" or 0 < values.min() < 4 * np.ptp(values)
                limits += [0.0] * bool(from_zero and call.name != "rating_scale")
            unit = _UNITS.get(call.get("scale"), "")
            label = f"{name} ({unit})" if unit not in name.lower() else name
            whole = bool((values % 1 == 0).all()) and unit != "proportion"
            closed = call.name == "rating_scale" or unit in ("%", "proportion")
            scales[at] = replace(scale_over(capitalised(label), limits, whole), closed=closed)
        return [scales[at] for at in procedure.tolist()]


def _with_room_for_lines(panels: list[CasePanel]) -> list[CasePanel]:
    """An open scale grows by up to half for a model's lines, but not from zero to below it."""
    values: dict[Scale, list[float]] = {}
    for panel in panels:
        values.setdefault(panel.y, [panel.y.low, panel.y.high]).extend(_modelled(panel))
    scales = {}
    for y, own in values.items():
        room = (y.high - y.low) / 2 * (not y.closed)
        low = y.low and max(min(own), y.low - room)
        scales[y] = replace(y, low=low, high=min(max(own), y.high + room))
    return [replace(panel, y=scales[panel.y]) for panel in panels]


def _modelled(panel: CasePanel) -> list[float]:
    return [*line.y for line in panel.fitted + panel.projected]


def _leaves_scale(panel: CasePanel) -> bool:
    return any(not panel.y.low <= value <= panel.y.high for value in _modelled(panel))


def _title(value: ir.Value) -> str:
    """A column's name, or the expression where several make it up."""
    columns = columns_in(value)
    is_plain = isinstance(value, ir.Column) or getattr(value, "operator", "") == "round"
    return capitalised((columns[0].name if is_plain else spell(value)).replace("_", " "))
