"""Binds a table whose rows are the intervals of sessions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log, SpecError, data
from sclang.diagnostics.phrases import counted
from sclang.tables import expressions
from sclang.tables.labels import read_filled_labels
from sclang.tables.recording import Measurement, read_measurement
from sclang.tables.reported import Numbers, admitted
from sclang.tables.table import Table
from sclang.tables.units import Grouping, Unit, group_rows

MOST_INTERVALS = 100_000


class Records(NamedTuple):
    """One entry of `units` and `measurement` for each session; the arrays have one for each row.

    `scores` are rows by batch.
    """

    table: Table
    units: list[Unit]
    measurement: Measurement
    session: NDArray[np.intp]
    interval: NDArray[np.intp]
    scores: dict[str, Numbers]

    def notes(self) -> tuple[str, ...]:
        return tuple(self.table.notes)


def bind(table: Table, study: ir.Study) -> Records:
    log = Log()
    role, time = study.role("interval"), expressions.columns_in(study.role("time"))[0]
    with log.catching():
        series, times = group_rows(table, study), read_filled_labels(table, time, "time")
    with log.catching():
        wanted = f"a whole number up to {MOST_INTERVALS:,}"
        places = admitted(
            table, role, lambda n: (n % 1 == 0) & (n >= 0) & (n <= MOST_INTERVALS), wanted
        )
        if (blank := np.isnan(places)).any():
            place = table.place(blank, expressions.columns_in(role)[0])
            raise SpecError(data.blank_cells(role.span, place, "interval"))
    scores = {}
    for name in filter(study.has, ("outcome", "momentary", "partial", "whole")):
        with log.catching():
            scores[name] = admitted(
                table, study.role(name), lambda y: (y == 0) | (y == 1), "0 or 1"
            )[:, None]
    log.raise_if_failed()
    _, firsts, session = np.unique(
        series.codes * len(times.names) + times.codes, return_index=True, return_inverse=True
    )
    units = [
        series.units[series.codes[row]]._replace(
            term=f"{time.name} {times.names[times.codes[row]]}"
        )
        for row in firsts
    ]
    interval = places.astype(np.intp)
    _, cells, counts = np.unique(
        session * (MOST_INTERVALS + 1) + interval, return_inverse=True, return_counts=True
    )
    if (repeated := counts[cells] > 1).any():
        first, place = repeated.argmax(), table.place(repeated, expressions.columns_in(role)[0])
        unit = str(units[session[first]])
        raise SpecError(data.repeated_times(role.span, place, unit, str(interval[first]), []))
    measurement = read_measurement(table, study, Grouping(units, session, []))
    unscored = {name: np.isnan(own[:, 0]) for name, own in scores.items()}
    if (empty := np.logical_and.reduce(list(unscored.values()))).any():
        table.set_aside(empty, "missing", "no score")
        table.note(f"No score in {counted(int(empty.sum()), 'row')}; such intervals are gaps.")
    for name, rows in unscored.items():
        table.lacks(rows, f"{name} score")
    return Records(table, units, measurement, session, interval, scores)
