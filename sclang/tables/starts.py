"""Gives a table its column of phases, from the times at which they start."""

from dataclasses import replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log, SpecError, data, layouts
from sclang.diagnostics.phrases import listing
from sclang.ir.labels import label_text
from sclang.ir.layouts import Start
from sclang.tables import expressions
from sclang.tables.dates import holds_dates, read_days
from sclang.tables.labels import blank, read_labels
from sclang.tables.splits import split_slices, times_by_split
from sclang.tables.table import Mask, Table
from sclang.tables.times import Times, read_off_graph
from sclang.tables.units import Grouping, group_rows

PHASES = (*ir.LABELLINGS["phases"], "ignore")


def with_phases(table: Table, study: ir.Study, starts: tuple[Start, ...]) -> Table:
    """A row is in the phase that started last, and in baseline before any has."""
    log = Log()
    with log.catching():
        series = group_rows(table, study)
    with log.catching():
        times, dated = times_by_split(table, study, study.role("time"))
    log.raise_if_failed()
    order = np.lexsort((times, series.codes))
    rows, series = table.take(order), series._replace(codes=series.codes[order])
    times, dated = times[order], dated[order]
    for part in split_slices(series):  # 4.98, read off a graph, is session 5.
        if not dated[part.start] and read_off_graph(times[part], series.codes[part]):
            times[part] = np.rint(times[part])
    latest, phase = np.full(len(rows), -np.inf), np.zeros(len(rows), np.intp)
    for start, applies in _in_force(rows, study, starts, series):
        chosen, code = np.flatnonzero(applies), PHASES.index(start.phase)
        for value in start.times.items:
            began = _start_times(rows.take(chosen), series, chosen, start, value, dated[chosen])
            if (tied := (began == latest[chosen]) & (phase[chosen] != code)).any():
                fault = f"two phases start at the same time for {_named(series, chosen[tied])}"
                raise SpecError(layouts.bad_start(start.span, fault, "correct one of the times"))
            later = (latest[chosen] < began) & (began <= times[chosen])
            latest[chosen[later]], phase[chosen[later]] = began[later], code
    for code in (code for code in (0, 1) if code not in phase):
        fault = f"with these start times, no row is in {PHASES[code]}"
        remedy = "give each start as the time of the phase's first session"
        raise SpecError(layouts.bad_start(starts[0].span, fault, remedy, table.place()))
    cells = np.full(len(table.numbering), "", object)
    cells[rows.rows] = np.array(PHASES, object)[phase]
    return table.with_column(expressions.columns_in(study.role("phase"))[0].name, cells)


def _in_force(
    table: Table, study: ir.Study, starts: tuple[Start, ...], series: Grouping
) -> list[tuple[Start, Mask]]:
    """The rows of each start. Of two for one phase, that which names more roles is the one."""
    log = Log()
    columns = {
        role.name: expressions.columns_in(study.role(role.name))[0]
        for start in starts
        for role in start.of
    }
    labels = {role: read_labels(table, column) for role, column in columns.items()}
    claimed = {phase: np.full(len(table), -1) for phase in PHASES}
    found = []
    for start in sorted(starts, key=lambda start: -len(start.of)):
        applies = claimed[start.phase] <= len(start.of)
        for role in start.of:
            listed, own = ir.lookup(start.of, role.name).items, labels[role.name]
            applies &= own.recode([listed]) == 0
            # A case that `where` leaves out may keep its start.
            for label in (label for label in listed if not own.positions(label)):
                whole = replace(table.trial(), rows=np.arange(len(table.numbering)))
                if not read_labels(whole, columns[role.name]).positions(label):
                    place = table.place(column=columns[role.name])
                    log.add(data.absent_label(role.span, place, label_text(label), own.names))
        if (twice := applies & (claimed[start.phase] >= 0)).any():
            fault = f"`start({start.phase})` is given twice for {_named(series, twice)}"
            remedy = "give it once; list the times of a phase that returns, as in `[6, 16]`"
            log.add(layouts.bad_start(start.span, fault, remedy))
        claimed[start.phase][applies] = len(start.of)
        found.append((start, applies))
    if (never := claimed["treatment"] < 0).any():
        fault = f"no start of treatment is given for {_named(series, never)}"
        remedy = "add one, later than the last session if treatment never began, or use `where`"
        log.add(layouts.bad_start(starts[0].span, fault, remedy))
    log.raise_if_failed()
    return [(start, applies) for start, applies in found if applies.any()]


def _start_times(
    table: Table,
    series: Grouping,
    chosen: NDArray[np.intp],
    start: Start,
    value: ir.Value,
    dated: Mask,
) -> Times:
    """A start that is in a column need be on only one row of its series."""
    is_date = getattr(value, "operator", None) in expressions.DATE_ORDERS
    if isinstance(value, str):
        times, is_date = np.full(len(table), float(date.fromisoformat(value).toordinal())), True
    elif isinstance(value, ir.Column) and dated.any() and holds_dates(_filled(table, value), value):
        times, is_date = read_days(table, value, None), True
    else:
        times = expressions.numbers(table, value)
    if (dated != is_date).any():
        kinds = ("a date", "numbers") if is_date else ("a number", "dates")
        fault = "this start is {}, but the times are {}".format(*kinds)
        remedy = "give its session number" if is_date else 'write it as a date, like "2024-01-31"'
        raise SpecError(layouts.bad_start(start.span, fault, remedy))
    codes, known = series.codes[chosen], ~np.isnan(times)
    by_series = np.full(len(series.units), np.nan)
    by_series[codes[known]] = times[known]
    unclear = np.isin(codes, codes[known & (times != by_series[codes])])
    if start.phase == "treatment" and value is start.times.items[0]:
        unclear |= np.isnan(by_series[codes])
    if unclear.any():
        fault = f"the start is missing or varies for {_named(series, chosen[unclear])}"
        place = table.place(unclear, expressions.columns_in(value)[0])
        raise SpecError(layouts.bad_start(start.span, fault, "give each series one start", place))
    return by_series[codes]


def _filled(table: Table, column: ir.Column) -> Table:
    return table.take(~blank(table.cells(column)))


def _named(series: Grouping, rows: Mask | NDArray[np.intp]) -> str:
    return listing(series.units[at] for at in np.unique(series.codes[rows]))
