"""Simulated events and interims of many sessions, a block at a time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.streams.refusals import StreamError
from sclang.estimators.streams.stream import Stream

MOST_EVENTS = 100_000

# Blocks of this size stay in the processor's cache, and bound the memory of any session.
_CYCLES_PER_BLOCK = 12_288
_SESSIONS_PER_BLOCK = 1024


class Block(NamedTuple):
    """Successive cycles, each an event and then an interim, as (cycle, session).

    A session that opens in an interim has a first event of no length at time zero.
    Times run on past the end of the session.
    """

    sessions: Integers
    onsets: Floats
    offsets: Floats
    next_onsets: Floats


def blocks(
    rng: np.random.Generator, stream: Stream, length: float, factors: tuple[Floats, Floats]
) -> Iterator[Block]:
    """Cycles until every session has passed `length`. Sessions are numbered as if flattened."""
    duration_factor, interim_factor = (factor.ravel() for factor in factors)
    cycle = stream.duration.mean * duration_factor + stream.interim.mean * interim_factor
    if (shortest := cycle.min(initial=math.inf)) * MOST_EVENTS < length:
        raise StreamError(
            f"A session would hold about {length / shortest:.3g} events, and at most "
            f"{MOST_EVENTS:,} can be simulated. Check the units of the session length, durations "
            "and interim times, and any trend or variation between sessions."
        )
    # Sessions of like pace end together, so that few draws are wasted.
    order = np.argsort(cycle, kind="stable")
    for first in range(0, len(order), _SESSIONS_PER_BLOCK):
        sessions = order[first : first + _SESSIONS_PER_BLOCK]
        clock, drawn = np.zeros(len(sessions)), 0
        while len(sessions):
            # A session in a burst of events outruns its mean pace, so blocks also grow.
            to_come = max(float(np.mean((length - clock) / cycle[sessions])), drawn / 16)
            size = min(int(to_come) + 2, _CYCLES_PER_BLOCK // len(sessions)), len(sessions)
            durations, interims = stream.duration.draw(rng, size), stream.interim.draw(rng, size)
            if not drawn:
                prevalence = stream.duration.mean * duration_factor[sessions] / cycle[sessions]
                in_event = rng.random(size[1]) < prevalence
                durations[0] = in_event * stream.duration.draw_residual(rng, size[1:])
                np.copyto(interims[0], stream.interim.draw_residual(rng, size[1:]), where=~in_event)
            durations *= duration_factor[sessions]
            interims *= interim_factor[sessions]
            onsets = _running_totals(clock, durations + interims)
            yield Block(sessions, onsets[:-1], onsets[:-1] + durations, onsets[1:])
            going = onsets[-1] < length
            sessions, clock, drawn = sessions[going], onsets[-1, going], drawn + size[0]


def _running_totals(start: Floats, steps: Floats) -> Floats:
    totals = np.concatenate([start[None], steps])
    if len(steps) > len(start) / 8:
        return np.cumsum(totals, axis=0)
    # Across wide rows, this is several times faster than cumsum.
    for row in range(len(steps)):
        totals[row + 1] += totals[row]
    return totals
