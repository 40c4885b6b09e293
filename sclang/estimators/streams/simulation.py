"""What an observer would record from simulated behaviour streams."""

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.streams.procedures import (
    AugmentedInterval,
    ByInterval,
    ContinuousRecording,
    EventCounting,
    MomentarySampling,
    PartialInterval,
    Procedure,
    WholeInterval,
)
from sclang.estimators.streams.records import IntervalRecords
from sclang.estimators.streams.refusals import StreamError
from sclang.estimators.streams.spells import Block, blocks
from sclang.estimators.streams.stream import Factor, Stream, session_factors

_MOST_SCORES = 20_000_000


def simulate_outcomes(
    rng: np.random.Generator,
    stream: Stream,
    procedure: Procedure,
    shape: tuple[int, ...],
    duration_factor: Factor = 1.0,
    interim_factor: Factor = 1.0,
) -> Floats:
    """A count or proportion for each of an array of independent sessions.

    The factors broadcast to `shape`, and multiply every duration or interim time of a session.
    """
    factors = session_factors(np.broadcast_to(duration_factor, shape), interim_factor)
    totals = np.zeros(factors[0].size)
    for block in blocks(rng, stream, procedure.length, factors):
        totals[block.sessions] += _tally(block, procedure).sum(axis=0)
    totals = totals.reshape(shape)
    match procedure:
        case EventCounting():
            return totals
        case ContinuousRecording():
            return np.minimum(totals / procedure.length, 1)
        case PartialInterval():
            return (procedure.intervals - totals) / procedure.intervals
        case _:
            return totals / procedure.intervals


def simulate_records(
    rng: np.random.Generator,
    stream: Stream,
    procedure: ByInterval | AugmentedInterval,
    sessions: int,
    duration_factor: Factor = 1.0,
    interim_factor: Factor = 1.0,
) -> IntervalRecords:
    """The scores of each interval, as (interval, session)."""
    if procedure.intervals * sessions > _MOST_SCORES:
        raise StreamError(
            f"{sessions:,} sessions of {procedure.intervals:,} intervals are too many to keep "
            f"interval by interval. Ask for at most {_MOST_SCORES:,} intervals at a time."
        )
    factors = session_factors(np.broadcast_to(duration_factor, sessions), interim_factor)
    parts = _parts(procedure)
    # Up by one where a run of filled intervals starts, and down by one after it.
    edges = {name: np.zeros((procedure.intervals + 1, sessions)) for name in parts}
    for block in blocks(rng, stream, procedure.length, factors):
        for name, part in parts.items():
            first, after = _filled(block, part)
            cycle, column = np.nonzero(after > first)
            for edge, step in (first, 1), (after, -1):
                edges[name][edge[cycle, column].astype(np.intp), block.sessions[column]] += step
    filled = {name: np.cumsum(edge[:-1], axis=0) for name, edge in edges.items()}
    if "partial" in filled:
        filled["partial"] = 1 - filled["partial"]
    return IntervalRecords(**filled)


def _parts(procedure: ByInterval | AugmentedInterval) -> dict[str, ByInterval]:
    if not isinstance(procedure, AugmentedInterval):
        return {procedure.scores[0]: procedure}
    timing = procedure.active, procedure.rest, procedure.intervals
    return {
        "momentary": MomentarySampling(procedure.length, procedure.intervals),
        "partial": PartialInterval(*timing),
        "whole": WholeInterval(*timing),
    }


def _tally(block: Block, procedure: Procedure) -> Floats:
    """What each cycle adds: events, time in events, or intervals filled."""
    length = procedure.length
    match procedure:
        case EventCounting():
            return (block.next_onsets < length).astype(float)
        case ContinuousRecording():
            return np.minimum(block.offsets, length) - np.minimum(block.onsets, length)
    first, after = _filled(block, procedure)
    return np.maximum(after - first, 0)


def _filled(block: Block, procedure: ByInterval) -> tuple[Floats, Floats]:
    """The first interval that a spell fills, and the one after its last.

    A partial interval scores zero just when one interim fills it, and a moment is an interval of
    no length. So each procedure counts filled intervals, and no spell depends on another.
    """
    if isinstance(procedure, PartialInterval):
        start, end = block.offsets, block.next_onsets
    else:
        start, end = block.onsets, block.offsets
    pace = procedure.intervals / procedure.length
    after = np.ceil((end - procedure.active) * pace)
    return np.ceil(start * pace), np.minimum(after, procedure.intervals)
