"""Prevalence and incidence in each session, from the scores of its intervals."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.estimators import streams
from sclang.estimators.estimate import Estimate, assembled
from sclang.routines.findings import Answer, Findings
from sclang.routines.simulation.streams import explaining_streams, procedure_of
from sclang.tables.interval_records import Records

RESTS_ON_EXPONENTIAL = (
    "From one score for each interval, incidence is badly biased unless episodes and "
    "interims really are exponential. Augmented recording depends much less on that."
)


class Fits(NamedTuple):
    prevalence: Findings
    incidence: Findings


def fit(records: Records, recording: ir.Call, confidence: float) -> Fits:
    """The sessions that `recording` recorded. Those with the same timing are fitted together."""
    measurement = records.measurement
    chosen = np.flatnonzero(measurement.procedure == measurement.procedures.index(recording))
    lengths = np.zeros(len(records.units), np.intp)
    firsts = np.full(len(records.units), records.interval.max())
    np.minimum.at(firsts, records.session, records.interval)
    places = records.interval - firsts[records.session]
    np.maximum.at(lengths, records.session, places + 1)
    batch = next(iter(records.scores.values())).shape[1]
    groups: dict[tuple[Any, int], list[int]] = {}
    parts = []
    with explaining_streams():
        for at, session in enumerate(chosen.tolist()):
            settings = {name: float(own[session]) for name, own in measurement.settings.items()}
            if recording.name != "momentary":
                settings["intervals"] = int(lengths[session])
            groups.setdefault(
                (procedure_of(recording.name, settings), int(lengths[session])), []
            ).append(at)
        for (procedure, length), members in groups.items():
            rows = np.flatnonzero(np.isin(records.session, chosen[members]))
            scores = np.full((len(records.scores), length, len(members), batch), np.nan)
            columns = chosen[members].searchsorted(records.session[rows])
            scores[:, places[rows], columns] = [own[rows] for own in records.scores.values()]
            by_kind = scores.reshape(len(scores), length, -1)
            kinds = streams.IntervalRecords(**dict(zip(procedure.scores, by_kind, strict=True)))
            parts.append((np.array(members), streams.fit_records(kinds, procedure, confidence)))

    def findings(pick: Callable[[streams.RecordFit], Estimate], *notes: str) -> Findings:
        return Findings(
            units=[records.units[at] for at in chosen],
            estimate=assembled(
                [(members, pick(own)) for members, own in parts], len(chosen), batch
            ),
            method=f"alternating Poisson likelihood; {100 * confidence:g}% profile interval",
            improvement=np.zeros(len(chosen)),
            notes=lambda: [notes + records.notes()] * len(chosen),
        )

    doubts = [RESTS_ON_EXPONENTIAL] * (recording.name != "augmented_interval")
    return Fits(
        findings(lambda own: own.prevalence),
        findings(lambda own: _per_minute(own.incidence), "Incidence is per minute.", *doubts),
    )


def prevalence(fits: Fits) -> Answer:
    return [fits.prevalence]


def incidence(fits: Fits) -> Answer:
    return [fits.incidence]


def _per_minute(per_second: Estimate) -> Estimate:
    names = ("value", "se", "ci_lower", "ci_upper")
    return replace(per_second, **{name: 60 * getattr(per_second, name) for name in names})
