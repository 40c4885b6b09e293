"""Binds a table to the roles of a single-case study."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Diagnostic, Log, SpecError, data
from sclang.tables import expressions
from sclang.tables.designs import check_design
from sclang.tables.observations import Observations
from sclang.tables.phases import Phases, read_phases
from sclang.tables.recording import check_scale, read_measurement
from sclang.tables.reported import read_reported
from sclang.tables.table import Table
from sclang.tables.times import read_off_graph, read_times
from sclang.tables.units import SPLITS, Grouping, Unit, group_rows, number_runs

MISSING = "No outcome in {rows}; such rows only mark where phases start and end."
ROUNDED = "Times were rounded to whole numbers in {rows}, as they seem to be read off a graph."
DATED = "Dates are counted in days, with the study's first date as day 1."


def bind(table: Table, study: ir.Study) -> Observations:
    """In a file of several studies or measures, one whose rows are faulty is set aside."""
    log = Log()
    with log.catching():
        table, phases = read_phases(table, study)
    if log.failed:
        with log.catching():
            _read_roles(table, study)
        log.raise_if_failed()
    try:
        return _bind_rows(table, phases, study)
    except SpecError as problem:
        if any(found.code == "unlisted-label" for found in problem.diagnostics):
            raise
        faults, sound = _faults_by_split(table, phases, study)
        if not faults or not sound.any():
            raise
    return replace(_bind_rows(table.take(sound), phases.take(sound), study), set_aside=faults)


def _faults_by_split(
    table: Table, phases: Phases, study: ir.Study
) -> tuple[dict[Unit, tuple[Diagnostic, ...]], NDArray[np.bool_]]:
    faults: dict[Unit, tuple[Diagnostic, ...]] = {}
    sound = np.ones(len(table), bool)
    if not any(map(study.has, SPLITS)):
        return faults, sound
    splits = group_rows(table, study, SPLITS)
    order = np.argsort(splits.codes, kind="stable")
    for unit, rows in zip(
        splits.units, np.split(order, np.bincount(splits.codes).cumsum()), strict=False
    ):
        try:
            _bind_rows(table.take(rows), phases.take(rows), study)
        except SpecError as problem:
            faults[unit] = problem.diagnostics
            sound[rows] = False
    return faults, sound


def _read_roles(
    table: Table, study: ir.Study
) -> tuple[Grouping, NDArray[np.float64], bool, NDArray[np.float64]]:
    log = Log()
    with log.catching():
        series = group_rows(table, study)
    with log.catching():
        times, dated = np.arange(len(table), dtype=float), False  # Reported phases need none.
        if study.has("time"):
            times, dated = read_times(table, study.role("time"))
    with log.catching():
        outcomes = expressions.numbers(table, _outcome_role(study).value)
    log.raise_if_failed()
    return series, times, dated, outcomes


def _bind_rows(table: Table, phases: Phases, study: ir.Study) -> Observations:
    series, times, dated, outcomes = _read_roles(table, study)
    order = np.lexsort((times, series.codes))
    table, phases, times, outcomes = (
        table.take(order),
        phases.take(order),
        times[order],
        outcomes[order],
    )
    series = series._replace(codes=series.codes[order])
    observed = ~np.isnan(outcomes)
    row_notes = {MISSING: ~observed}
    log = Log()
    with log.catching():
        if study.has("time"):
            _require_distinct_times(table, study.role("time"), series, times)
            row_notes |= _tidy_times(times, series, dated)
        if study.has("outcome"):
            row_notes |= check_design(table, study, series, times, phases)
    with log.catching():
        reported = None if study.has("outcome") else read_reported(table, study, observed)
    with log.catching():
        measurement = read_measurement(table, study, series)
        row_notes |= check_scale(table, _outcome_role(study), outcomes, measurement, series.codes)
    log.raise_if_failed()
    return Observations(
        study=study,
        table=table,
        units=series.units,
        measurement=measurement,
        series=series.codes,
        time=times,
        treated=phases.treated,
        condition=phases.condition,
        conditions=phases.labels,
        outcomes=outcomes[:, None],
        observed=observed,
        row_notes={note: rows for note, rows in row_notes.items() if rows.any()},
        reported=reported,
    )


def _outcome_role(study: ir.Study) -> ir.Binding:
    return study.role("outcome" if study.has("outcome") else "mean")


def _require_distinct_times(
    table: Table, role: ir.Binding, series: Grouping, times: NDArray[np.float64]
) -> None:
    repeats = np.flatnonzero((times[1:] == times[:-1]) & (series.codes[1:] == series.codes[:-1]))
    if len(repeats):
        column = expressions.columns_in(role.value)[0]
        place = table.place(np.union1d(repeats, repeats + 1), column)
        unit, time = series.units[series.codes[repeats[0]]], table.cells(column)[repeats[0]]
        raise SpecError(data.repeated_times(role.span, place, str(unit), str(time), series.merged))


def _tidy_times(
    times: NDArray[np.float64], series: Grouping, dated: bool
) -> dict[str, NDArray[np.bool_]]:
    """Changes `times` in place, study by study."""
    fractional = times != np.rint(times)
    if not dated and not fractional.any():
        return {}
    split = number_runs(unit.split for unit in series.units)[series.codes]
    for start, end in pairwise(np.searchsorted(split, np.arange(split[-1] + 2))):
        own, codes = times[start:end], series.codes[start:end]
        if dated:
            # The time of day matters only if some series has two sessions on one day.
            if not ((np.diff(np.floor(own)) == 0) & (np.diff(codes) == 0)).any():
                own[:] = np.floor(own)
            own -= np.floor(own.min()) - 1
        elif read_off_graph(own, codes):
            own[:] = np.rint(own)
    if dated:
        return {DATED: np.ones(len(times), bool)}
    return {ROUNDED: fractional & (times == np.rint(times))}
