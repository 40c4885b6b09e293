"""The scores of single intervals, recorded from simulated streams of behaviour."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sclang.diagnostics import SpecError, syntax
from sclang.diagnostics.phrases import counted
from sclang.estimators import streams
from sclang.estimators.arrays import Floats
from sclang.routines.findings import Notes
from sclang.routines.simulation.blueprints import Blueprint
from sclang.routines.simulation.schedules import lay_out
from sclang.routines.simulation.single_case import label_columns, named_as_declared
from sclang.routines.simulation.streams import Streams, explaining_streams, stream_source
from sclang.tables.interval_records import MOST_INTERVALS, Records

SCORES_AT_ONCE = 120_000
MOST_SCORES = 1_000_000


class RecordSample(NamedTuple):
    """`factors` multiply the lengths of the `stream`, as (period, session, member)."""

    data: Records
    stream: streams.Stream
    factors: Floats


@dataclass(frozen=True, eq=False)
class RecordWorld:
    """The layout of `source` has a row for each session, and `blank` one for each interval."""

    source: Streams
    blank: Records
    procedure: Any
    notes: Notes

    @property
    def batch(self) -> int:
        return max(2, SCORES_AT_ONCE // len(self.blank.session))

    def draw(self, rng: np.random.Generator, batch: int) -> RecordSample:
        source, stream = self.source, self.source.conditions[0]
        factors = source.sessions(rng, source.cases(rng, batch), batch)
        with explaining_streams():
            kinds = streams.simulate_records(
                rng, stream, self.procedure, factors[0].size, *factors.reshape(2, -1)
            ).kinds()
        scores = {
            kind if len(kinds) > 1 else "outcome": (
                own.reshape(len(own), -1, batch).swapaxes(0, 1).reshape(-1, batch)
            )
            for kind, own in kinds.items()
        }
        return RecordSample(self.blank._replace(scores=scores), stream, factors)

    def columns(self, rng: np.random.Generator) -> dict[str, list[Any]]:
        records, layout = self.draw(rng, 1).data, self.source.layout
        found = label_columns([records.units[at] for at in records.session.tolist()])
        found["time"] = layout.time[records.session].tolist()
        found["interval"] = records.interval.tolist()
        found |= {role: scores[:, 0].tolist() for role, scores in records.scores.items()}
        return named_as_declared(found, layout.study)


def build(blueprint: Blueprint, columns: Collection[str]) -> RecordWorld:
    layout, _ = lay_out(replace(blueprint, data=None), columns)
    source = stream_source(layout)
    procedure: Any = source.recorders[0].procedure
    sessions, intervals = len(layout.time), procedure.intervals
    if intervals > MOST_INTERVALS or sessions * intervals > MOST_SCORES:
        limit = f"{MOST_INTERVALS:,} intervals a session and {MOST_SCORES:,} in all"
        span = blueprint.study.span
        raise SpecError(syntax.past_limit(span, "this study", limit, "plan fewer of them"))
    units = [
        layout.units[series]._replace(term=f"time {time:g}")
        for series, time in zip(layout.series.tolist(), layout.time.tolist(), strict=True)
    ]
    session, place = np.divmod(np.arange(sessions * intervals), intervals)
    measurement = layout.measurement.take(layout.series)
    blank = Records(layout.table, units, measurement, session, place + 1, {})
    note = f"Schedule: {counted(sessions, 'session')} of {counted(intervals, 'interval')}."
    return RecordWorld(source, blank, procedure, (note, source.note))
