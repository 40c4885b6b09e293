"""Binds a table to the roles of a single-case study."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Diagnostic, Log, SpecError, data
from sclang.diagnostics.phrases import listing
from sclang.ir.labels import label_key
from sclang.ir.layouts import HEADING
from sclang.tables import expressions
from sclang.tables.designs import check_design, check_reported_phases
from sclang.tables.faults import thoroughly
from sclang.tables.labels import BLANK, as_text, blank
from sclang.tables.observations import Observations
from sclang.tables.phases import Phases, read_phases
from sclang.tables.recording import check_scale, read_measurement
from sclang.tables.reported import read_reported
from sclang.tables.splits import numbers_by_split, split_rows, split_slices, times_by_split
from sclang.tables.table import Mask, Table
from sclang.tables.times import Times, read_off_graph
from sclang.tables.units import Grouping, Unit, group_rows

MISSING = "No outcome in {rows}; such rows only mark where phases start and end."
ROUNDED = "Times were rounded to whole numbers in {rows}, as they seem to be read off a graph."
DATED = "Dates are counted in days, with the study's first date as day 1."


def bind(table: Table, study: ir.Study) -> Observations:
    """In a file of several studies or measures, one whose rows are faulty is set aside."""
    if _uses_headings(study, study.role("phase")):
        outcome = expressions.columns_in(_outcome_role(study))[0]
        unrun = blank(table.cells(outcome))
        table = table.set_aside(unrun, "padding", "empty cells in the column of a phase")
    log = Log()
    with log.catching():
        table, phases = read_phases(table, study, allow_blanks=True)
    if log.failed:
        with log.catching():
            _read_roles(table, study)
        log.raise_if_failed()
    try:
        bound = _bind_rows(table, phases, study)
    except SpecError as problem:
        if any(found.code == "unlisted-label" for found in problem.diagnostics):
            raise
        faults, sound = _faults_by_split(table, phases, study)
        if not faults:
            raise
        faults = {unit: data.naming(unit, own) for unit, own in faults.items()}
        if not sound.any():
            raise SpecError(*(*own for own in faults.values())) from None
        table = table.set_aside(~sound, "unusable", f"faults in {listing(faults)}")
        bound = replace(_bind_rows(table, phases.take(sound), study), set_aside=faults)
    bound.table.set_aside(~bound.observed, "missing", f"no {_outcome_role(study).name}")
    return bound


def _faults_by_split(
    table: Table, phases: Phases, study: ir.Study
) -> tuple[dict[Unit, tuple[Diagnostic, ...]], NDArray[np.bool_]]:
    faults: dict[Unit, tuple[Diagnostic, ...]] = {}
    sound = np.ones(len(table), bool)
    position = np.zeros(len(table.numbering), np.intp)
    position[table.rows] = np.arange(len(table))

    def attempt(part: Table) -> Observations:
        return _bind_rows(part, phases.take(position[part.rows]), study)

    for unit, rows in split_rows(table, study).items():
        try:
            thoroughly(attempt, table.take(rows).trial())
        except SpecError as problem:
            faults[unit] = problem.diagnostics
            sound[rows] = False
    return faults, sound


def _read_roles(table: Table, study: ir.Study) -> tuple[Grouping, Times, Mask, Times]:
    """Each row's series, time, whether that was a date, and outcome."""
    log = Log()
    with log.catching():
        series = group_rows(table, study)
    with log.catching():
        # Reported phases need no times.
        times, dated = np.arange(len(table), dtype=float), np.zeros(len(table), bool)
        if study.has("time"):
            times, dated = times_by_split(table, study, study.role("time"))
    with log.catching():
        outcomes = numbers_by_split(table, study, _outcome_role(study).value)
    log.raise_if_failed()
    return series, times, dated, outcomes


def _bind_rows(table: Table, phases: Phases, study: ir.Study) -> Observations:
    log = Log()
    if np.count_nonzero(unfilled := phases.condition == BLANK):
        (column,) = expressions.columns_in(study.role("phase"))
        log.add(data.blank_cells(column.span, table.place(unfilled, column), "phase"))
    with log.catching():
        series, times, dated, outcomes = _read_roles(table, study)
    log.raise_if_failed()
    order = np.lexsort((times, series.codes))
    if _is_ragged(study):
        unrun = _beyond_ends(series.codes[order], ~np.isnan(outcomes[order]))
        table.set_aside(order[unrun], "padding", "empty cells before or after a series")
        order = order[~unrun]
    table, phases = table.take(order), phases.take(order)
    times, outcomes = times[order], outcomes[order]
    series = series._replace(codes=series.codes[order])
    observed = ~np.isnan(outcomes)
    row_notes = {MISSING: ~observed}
    with log.catching():
        if study.has("time"):
            _require_distinct_times(table, study.role("time"), series, times)
            row_notes |= _tidy_times(times, series, dated[order])
        if study.has("outcome"):
            row_notes |= check_design(table, study, series, times, phases)
        elif not study.has("time"):
            check_reported_phases(table, study, series, phases)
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
        row_notes={note: rows for note, rows in row_notes.items() if np.count_nonzero(rows)},
        reported=reported,
    )


def _is_ragged(study: ir.Study) -> bool:
    """Whether series lie side by side, so that the longest gives the others empty cells."""
    assert study.data is not None
    return _uses_headings(study, *(role for role in study.data.roles if role.name != "measure"))


def _uses_headings(study: ir.Study, *roles: ir.Binding) -> bool:
    is_wide = bool(study.data and study.data.layout and study.data.layout.stacks)
    return is_wide and any(label_key(own.name) == HEADING for own in expressions.columns_in(roles))


def _beyond_ends(codes: NDArray[np.intp], observed: Mask) -> Mask:
    """Sorted rows before the first outcome of their series, or after its last."""
    totals = np.bincount(codes, observed)
    so_far = observed.cumsum() - (totals.cumsum() - totals)[codes]
    return ~observed & (totals[codes] > 0) & ((so_far == 0) | (so_far == totals[codes]))


def _outcome_role(study: ir.Study) -> ir.Binding:
    return study.role("outcome" if study.has("outcome") else "mean")


def _require_distinct_times(
    table: Table, role: ir.Binding, series: Grouping, times: NDArray[np.float64]
) -> None:
    repeats = ((times[1:] == times[:-1]) & (series.codes[1:] == series.codes[:-1])).nonzero()[0]
    if len(repeats):
        column = expressions.columns_in(role.value)[0]
        place = table.place(np.union1d(repeats, repeats + 1), column)
        unit, time = series.units[series.codes[repeats[0]]], table.cells(column)[repeats[0]]
        raise SpecError(
            data.repeated_times(role.span, place, str(unit), as_text(time), series.merged)
        )


def _tidy_times(times: Times, series: Grouping, dated: Mask) -> dict[str, Mask]:
    """Changes `times` in place, study by study."""
    fractional = times != np.rint(times)
    if not np.count_nonzero(dated | fractional):
        return {}
    for rows in split_slices(series):
        own, codes = times[rows], series.codes[rows]
        if dated[rows.start]:
            # The time of day matters only if some series has two sessions on one day.
            if not ((np.diff(np.floor(own)) == 0) & (np.diff(codes) == 0)).any():
                own[:] = np.floor(own)
            own -= np.floor(own.min()) - 1
        elif read_off_graph(own, codes):
            own[:] = np.rint(own)
    return {DATED: dated, ROUNDED: ~dated & fractional & (times == np.rint(times))}
