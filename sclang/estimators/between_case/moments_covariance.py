"""Sums over the within-case covariance matrix, which is never formed.

Pairs of rows are visited a block at a time, so memory stays linear in rows.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.moments_layout import Groups, Runs, run_bounds

_BLOCK = 2**16

# Where a moment equation has no stationary solution, the autocorrelation is held at this size.
LARGEST_AUTOCORRELATION = 0.99


class Moments(NamedTuple):
    """What either estimator finds for each member of a batch, before any is judged degenerate."""

    numerator: Floats
    numerator_variance: Floats
    total_variance: Floats
    df: Floats
    autocorrelation: Floats
    within_variance: Floats
    residual_variance: Floats
    extrapolated: bool = False


class LagSums(NamedTuple):
    """The entries of some symmetric matrices Q, summed by lag: tr(QR) is `sums` @ correlations."""

    lags: Integers
    sums: Floats


def correlations(errors: str, autocorrelation: Floats, lags: Integers) -> Floats:
    """Lags by batch, given the correlation at lag one."""
    powers = autocorrelation ** lags[:, None]
    return powers * (lags <= 1)[:, None] if errors == "ma1" else powers


def lag_sums(
    runs: Runs, clock: Integers, entries: Callable[[Integers, Integers], Sequence[Floats]]
) -> LagSums:
    """Sum the matrices whose `entries` at pairs of rows are given; they are zero across runs."""
    rows = np.arange(len(clock))
    partners = (runs.starts + runs.sizes)[runs.label] - rows
    span = int(clock.max()) + 1
    totals: Floats | float = 0.0
    for block in _blocks(partners, rows, _BLOCK):
        first, second = _pairs(rows[block], partners[block])
        lag = clock[second] - clock[first]
        totals += np.array(
            [np.bincount(lag, values, span) for values in (None, *entries(first, second))], float
        )
    table = np.asarray(totals)
    table[:, 1:] *= 2
    lags = table[0].nonzero()[0]
    return LagSums(lags, table[1:, lags])


def squared_form_trace(
    groups: Groups,
    weights: Floats,
    case: Integers,
    clock: Integers,
    covariance: Callable[[Integers, Integers, Integers], Floats],
    batch: int,
) -> Floats:
    """tr(A Sigma A Sigma) of (7.7), where `covariance(g, h, lag)` is pairs by batch.

    Groups g and h, of sizes n and weights b, add b_g b_h times
    (1 - 1/n_g - 1/n_h) sum(s^2) + sum(s)^2 / (n_g n_h), with one covariance s for each case that
    is in both. Cases with the same lag between the two groups share their s.
    """
    by_case = groups.rows.argsort()
    rows, group = groups.rows[by_case], groups.runs.label[by_case]
    by_group = by_case.argsort()
    case, clock = case[rows], clock[rows]
    partners = case.searchsorted(case[by_group], side="right") - by_group
    share, span = 1 / groups.runs.sizes, int(clock.max()) + 1
    # A pair's key has the digits g, h and lag, so that sorting brings like pairs together.
    as_first, as_second = group * (len(weights) * span) - clock, group * span + clock
    trace = np.zeros(batch)
    for block in _blocks(partners, groups.runs.starts, _BLOCK // max(batch, 1) + 1):
        first, second = _pairs(by_group[block], partners[block])
        keys = as_first[first] + as_second[second]
        keys.sort()
        bounds = run_bounds(keys)
        count = bounds[1:] - bounds[:-1]
        link, lag = np.divmod(keys[bounds[:-1]], span)
        early, late = np.divmod(link, len(weights))
        weight = weights[early] * weights[late] * (2.0 - (early == late))
        early_share, late_share = share[early], share[late]
        shared = covariance(early, late, lag)
        trace += (weight * count * (1.0 - early_share - late_share)) @ shared**2
        links = run_bounds(link)[:-1]
        summed = np.add.reduceat(shared * count[:, None], links)
        trace += (weight * early_share * late_share)[links] @ summed**2
    return trace


def _blocks(partners: Integers, allowed_starts: Integers, size: int) -> list[slice]:
    """Slices of rows that make about `size` pairs each."""
    before = partners.cumsum() - partners
    starts = [0]
    if before[-1] > size:
        starts = allowed_starts[run_bounds(before[allowed_starts] // size)[:-1]].tolist()
    return [slice(*ends) for ends in pairwise([*starts, len(partners)])]


def _pairs(rows: Integers, partners: Integers) -> tuple[Integers, Integers]:
    """Each row with itself and the rows just after it, `partners` in all."""
    ends = partners.cumsum()
    return rows.repeat(partners), np.arange(ends[-1]) + (rows + partners - ends).repeat(partners)
