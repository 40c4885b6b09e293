"""How each series was recorded, and whether its outcomes could have come about that way."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log, SpecError, data
from sclang.tables import expressions
from sclang.tables.labels import listed_groups, read_filled_labels
from sclang.tables.table import Table
from sclang.tables.units import Grouping

# Points read off a graph may miss their range by this share of it.
GRAPH_ERROR = 0.02
SIGNS = {"increase": 1.0, "decrease": -1.0, None: 0.0}
_TOPS = {"proportion": 1.0, "percent": 100.0}
_SHARES = ("continuous", "momentary", "partial_interval", "whole_interval")
_SETTINGS = ("session", "intervals", "active", "rest", "count")


@dataclass(frozen=True, eq=False)
class Measurement:
    """One entry for each series. `improvement` is 1, -1, or 0 where it is undeclared.

    `settings` hold the numeric arguments of the procedures, NaN where they are not given.
    """

    procedures: tuple[ir.Call, ...]
    procedure: NDArray[np.intp]
    settings: dict[str, NDArray[np.float64]]
    improvement: NDArray[np.float64]

    def take(self, series: NDArray[np.intp]) -> Measurement:
        settings = {name: values[series] for name, values in self.settings.items()}
        return Measurement(
            self.procedures, self.procedure[series], settings, self.improvement[series]
        )

    def in_use(self) -> list[ir.Call]:
        return [self.procedures[at] for at in sorted(set(self.procedure.tolist()))]


def read_measurement(table: Table, study: ir.Study, series: Grouping) -> Measurement:
    recording = study.recording or ir.DEFAULT_RECORDING
    procedures, procedure = per_series(table, recording, "recording", series)
    directions, direction = per_series(table, study.improvement, "improvement", series)
    settings = {name: np.full(len(series.units), np.nan) for name in _SETTINGS}
    for at, call in enumerate(procedures):
        for binding in call.arguments:
            if binding.name in settings and binding.value is not None:
                chosen = procedure == at
                settings[binding.name][chosen] = _setting(table, call, binding, series, chosen)
    improvement = np.array([SIGNS[name] for name in directions])[direction]
    return Measurement(procedures, procedure, settings, improvement)


def per_series(
    table: Table, declared: ir.Value, keyword: str, series: Grouping
) -> tuple[tuple[Any, ...], NDArray[np.intp]]:
    """The different values, and which of them each series has."""
    chosen = np.zeros(len(series.units), np.intp)
    if not isinstance(declared, ir.Choice):
        return (declared,), chosen
    column = declared.column
    values = tuple(dict.fromkeys(value for _, value in declared.cases))
    groups = [[label for label, given in declared.cases if given == value] for value in values]
    labels = read_filled_labels(table, column, keyword)
    by_row = listed_groups(table, column, labels, groups, f"{keyword} by", declared.span)
    chosen[series.codes] = by_row
    if (differs := chosen[series.codes] != by_row).any():
        unit = str(series.units[series.codes[differs][0]])
        remedy = "correct those rows, or tell the series apart with the role `measure`"
        place = table.place(differs, column)
        raise SpecError(
            data.varies_within_series(column.span, place, f"the {keyword}", unit, remedy)
        )
    return values, chosen


def _setting(
    table: Table, call: ir.Call, binding: ir.Binding, series: Grouping, chosen: NDArray[np.bool_]
) -> float | NDArray[np.float64]:
    """A setting that comes from a column is averaged over each series."""
    if isinstance(binding.value, float):
        return binding.value
    rows = chosen[series.codes]
    table, codes = table.take(rows), series.codes[rows]
    column = expressions.columns_in(binding.value)[0]
    values = expressions.numbers(table, binding.value)
    what = f"`{binding.name}`"
    if (wrong := values < 0 if binding.name == "rest" else values <= 0).any():
        place = table.place(wrong, column)
        raise SpecError(
            data.impossible_cells(binding.span, place, what, values[wrong][0], "above 0")
        )
    known = ~np.isnan(values)
    totals = np.bincount(codes[known], values[known], len(chosen))
    counts = np.bincount(codes[known], minlength=len(chosen))
    means = totals / np.where(counts > 0, counts, np.nan)
    differs = np.abs(values - means[codes]) > 1e-9 * values
    if differs.any() and (binding.name == "active" or call.get("scale") == "count"):
        remedy = "intervals of different lengths cannot be compared: choose one with `where`"
        if binding.name != "active":
            remedy = f"divide the outcome by {what}, and declare the `scale` that results"
        unit, place = str(series.units[codes[differs][0]]), table.place(differs, column)
        raise SpecError(data.varies_within_series(binding.span, place, what, unit, remedy))
    return means[chosen]


def check_scale(
    table: Table,
    role: ir.Binding,
    outcomes: NDArray[np.float64],
    measurement: Measurement,
    series: NDArray[np.intp],
) -> dict[str, NDArray[np.bool_]]:
    """Refuses impossible outcomes. Returns notes on doubtful ones, with the rows of each."""
    log = Log()
    notes: dict[str, NDArray[np.bool_]] = {}
    for at, call in enumerate(measurement.procedures):
        if call.name == "score":
            continue
        values = np.where(measurement.procedure[series] == at, outcomes, np.nan)
        low, high, allowed = _range(call, measurement.settings["count"][series])
        largest = np.fmax.reduce(values, initial=0)
        excess = np.fmax(low - values, values - high)
        if (wrong := excess > GRAPH_ERROR * np.where(np.isfinite(high), high - low, largest)).any():
            remedy = (
                "correct those rows, or if the value marks a missing one, list it in `missing`; "
                "a case in other units needs its own `recording by`, or leaving out with `where`"
            )
            if call.get("scale") == "proportion" and largest > 1:
                remedy = (
                    "if these are percentages, declare `scale = percent`; otherwise correct them"
                )
            first = np.flatnonzero(wrong)[table.rows[wrong].argmin()]
            place = table.place(wrong, expressions.columns_in(role.value)[0])
            log.add(data.outside_scale(call.span, place, values[first], allowed, remedy))
        doubts = {f"Kept, though slightly out of range ({allowed}): {{rows}}.": excess > 0}
        if call.get("scale") == "percent" and 0 < largest <= 1:
            doubts["No percentage is above 1. If these are proportions, declare that scale."] = (
                values >= 0
            )
        if call.get("scale") == "count" and role.name == "outcome":
            doubts["Counts are not whole numbers in {rows}."] = values % 1 > 0
        for note, rows in doubts.items():
            notes[note] = notes.get(note, False) | rows
    log.raise_if_failed()
    return notes


def _range(call: ir.Call, trials: NDArray[np.float64]) -> tuple[float, Any, str]:
    scale = call.get("scale")
    if call.name == "rating_scale":
        low, high = call.get("min"), call.get("max")
        return low, high, f"the rating scale runs from {low:g} to {high:g}"
    if scale in _TOPS:
        noun = "percentage" if scale == "percent" else scale
        return 0, _TOPS[scale], f"a {noun} runs from 0 to {_TOPS[scale]:g}"
    if call.name in _SHARES:
        return 0, 100.0, f"a `{call.name}` record runs from 0 to 1, or to 100 in percent"
    if call.name == "trials" and scale == "count":
        return 0, trials, "successes run from 0 to the number of trials"
    return 0, np.inf, f"a record by `{call.name}` is 0 or more"
