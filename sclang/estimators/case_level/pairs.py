"""Comparing every observation of one phase with every observation of another, by sorting."""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask

# Up to this length, comparing all pairs of a run is cheaper than splitting and sorting it.
_SHORT_RUN = 24


def rounding_error(*phases: Floats) -> Floats:
    """For each member, the largest difference between outcomes that still counts as a tie."""
    return 4 * np.finfo(float).eps * np.abs(np.concatenate(phases)).max(axis=0)


@dataclass(frozen=True)
class Ranking:
    """Both phases' observations in rising order (observations x batch), and what lies below each.

    The counts `below` leave out an observation's ties; those `up_to` include them, and itself.
    """

    treated: Mask
    all_below: Integers
    all_up_to: Integers
    baseline_below: Integers
    baseline_up_to: Integers

    @property
    def wins(self) -> Integers:
        """The number of pairs in which the treatment observation is the higher."""
        return (self.baseline_below * self.treated).sum(axis=0)

    @property
    def ties(self) -> Integers:
        return ((self.baseline_up_to - self.baseline_below) * self.treated).sum(axis=0)


def rank(baseline: Floats, treatment: Floats, tolerance: Floats) -> Ranking:
    """Rank two phases together. Neighbours no further apart than `tolerance` are tied."""
    outcomes = np.concatenate([baseline, treatment])
    count, batch = outcomes.shape
    members = np.arange(batch)
    order = outcomes.argsort(axis=0)
    ordered = outcomes[order, members]
    treated = order >= len(baseline)

    # Cut i lies just below observation i. Only cuts that split no tie are open.
    cuts = np.arange(count + 1)[:, None]
    is_open = np.ones((count + 1, batch), dtype=bool)
    is_open[1:-1] = ordered[1:] - ordered[:-1] > tolerance
    below = np.maximum.accumulate(cuts * is_open)[:-1]
    up_to = np.minimum.accumulate(np.where(is_open, cuts, count)[::-1])[::-1][1:]
    baseline_under = np.zeros((count + 1, batch), dtype=np.intp)
    baseline_under[1:] = (~treated).cumsum(axis=0)
    return Ranking(
        treated, below, up_to, baseline_under[below, members], baseline_under[up_to, members]
    )


def dominance(earlier: Floats, later: Floats, tolerance: Floats) -> Integers:
    """Pairs in which the later observation is higher, less those in which it is lower."""
    ranking = rank(earlier, later, tolerance)
    return 2 * ranking.wins + ranking.ties - len(earlier) * len(later)


def trend_score(run: Floats, tolerance: Floats) -> Integers:
    """Kendall's S against time: rising pairs less falling pairs."""
    if len(run) <= _SHORT_RUN:
        higher = run[:, None] - run > tolerance
        order = np.arange(len(run))
        return (higher * np.sign(order[:, None] - order)[:, :, None]).sum(axis=(0, 1))
    first, second = np.array_split(run, 2)
    within = trend_score(first, tolerance) + trend_score(second, tolerance)
    return within + dominance(first, second, tolerance)
