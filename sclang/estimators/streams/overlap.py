"""What PND, PEM and NAP average to, when sessions are independent (section 7.4.3)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.case_level import nap, pem, pnd
from sclang.estimators.estimate import Estimate
from sclang.estimators.streams.poisson import outcome_distribution
from sclang.estimators.streams.procedures import Procedure
from sclang.estimators.streams.refusals import require_count
from sclang.estimators.streams.simulation import simulate_outcomes
from sclang.estimators.streams.stream import Stream

_SESSIONS_AT_ONCE = 50_000
_NODES = 400


class ExpectedOverlap(NamedTuple):
    """Batches of one, on a scale of 0 to 1. `se` is the Monte Carlo error, and None if exact."""

    pnd: Estimate
    pem: Estimate
    nap: Estimate


def expected_overlap(
    rng: np.random.Generator,
    baseline: Stream,
    treatment: Stream,
    procedure: Procedure,
    phase_lengths: tuple[int, int],
    *,
    increase: bool,
    replicates: int = 10_000,
) -> ExpectedOverlap:
    """`phase_lengths` counts baseline, then treatment sessions. `increase` is improvement."""
    for sessions in phase_lengths:
        require_count(sessions, "The number of sessions in a phase")
    before, after = (outcome_distribution(stream, procedure) for stream in (baseline, treatment))
    sign = 1 if increase else -1
    if before is not None and after is not None:
        size = max(len(before), len(after))
        before, after = (np.pad(shares, (0, size - len(shares))) for shares in (before, after))
        return exact_overlap(before[::sign], after[::sign], phase_lengths[0])

    def draw(batch: int) -> Floats:
        phases = zip((baseline, treatment), phase_lengths, strict=True)
        return sign * np.concatenate(
            [simulate_outcomes(rng, stream, procedure, (rows, batch)) for stream, rows in phases]
        )

    first, second = np.split(np.arange(sum(phase_lengths)), phase_lengths[:1])
    return simulated_overlap(draw, [(first, second)], replicates)[0]


def simulated_overlap(
    draw: Callable[[int], Floats], series: Sequence[tuple[Integers, Integers]], replicates: int
) -> list[ExpectedOverlap]:
    """For each series' baseline and treatment rows of `draw(batch)`, in which higher is better."""
    require_count(replicates, "The number of replicates", least=2)
    sums, squares = np.zeros((2, len(series), 3, 1))
    step = max(_SESSIONS_AT_ONCE // sum(len(a) + len(b) for a, b in series), 1)
    for done in range(0, replicates, step):
        scores = draw(min(step, replicates - done))
        indices = np.array(
            [[index(scores[a], scores[b]).value for index in (pnd, pem, nap)] for a, b in series]
        )
        sums += indices.sum(axis=-1, keepdims=True)
        squares += (indices**2).sum(axis=-1, keepdims=True)
    means = sums / replicates
    errors = np.sqrt(np.maximum(squares / replicates - means**2, 0) / (replicates - 1))
    return [
        ExpectedOverlap(*map(Estimate, *own, strict=True))
        for own in zip(means, errors, strict=True)
    ]


def exact_overlap(baseline: Floats, treatment: Floats, baseline_sessions: int) -> ExpectedOverlap:
    """From the probabilities of the same evenly spaced outcomes, listed from worst to best."""
    up_to = np.minimum(np.cumsum(baseline), 1)
    below = np.concatenate([[0], up_to[:-1]])
    median = _median_distribution(below, up_to, baseline_sessions)
    beats_median = (np.cumsum(median) - median / 2)[::2]
    chances = below**baseline_sessions, beats_median, (below + up_to) / 2
    return ExpectedOverlap(*(Estimate(np.clip([treatment @ chance], 0, 1)) for chance in chances))


def _median_distribution(below: Floats, up_to: Floats, count: int) -> Floats:
    """The probabilities of a sample's median, on the outcomes and the points midway between."""
    half = (count + 1) // 2
    lower_middle = np.diff(special.betainc(half, count - half + 1, up_to), prepend=0)
    median = np.zeros(2 * len(up_to) - 1)
    median[::2] = lower_middle
    if count % 2:
        return median
    # Move the probability of two different middle values to the point midway between them.
    log_splits = special.gammaln(count + 1) - 2 * special.gammaln(half + 1)
    for low in range(len(up_to) - 1):
        ends = np.array([[up_to[low]], [below[low]]])
        split = np.exp(log_splits + special.xlogy(half, ends * (1 - below[low + 1 :])))
        apart = -np.diff(split[0] - split[1], append=0)
        median[2 * low] -= apart.sum()
        median[2 * low + 1 : low + len(up_to)] += apart
    return median


def normal_overlap(shift: float, spread: float, baseline_sessions: int) -> ExpectedOverlap:
    """For normal outcomes. Treatment has the mean `shift` and the SD `spread`, in baseline SDs."""
    nodes, weights = special.roots_legendre(_NODES)
    shares, weights = (1 + nodes) / 2, weights / 2

    def exceeds(quantiles: Floats) -> Floats:
        return special.ndtr((shift - quantiles) / spread)

    half = (baseline_sessions + 1) // 2
    lower = special.betaincinv(half, baseline_sessions - half + 1, shares)[:, None]
    # With an even count, the upper middle value is the least of the half above the lower one.
    upper = lower if baseline_sessions % 2 else 1 - (1 - lower) * shares ** (1 / half)
    medians = np.broadcast_to((special.ndtri(lower) + special.ndtri(upper)) / 2, (_NODES, _NODES))
    chances = (
        weights @ exceeds(special.ndtri(shares ** (1 / baseline_sessions))),
        weights @ exceeds(medians) @ weights,
        special.ndtr(shift / np.hypot(1, spread)),
    )
    return ExpectedOverlap(*(Estimate(np.array([chance])) for chance in chances))
