"""Randomisation tests of no effect at all, over the assignments that a scheme permits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.case_level.answers import all_finite
from sclang.estimators.case_level.pairs import rounding_error
from sclang.estimators.case_level.summary import NOT_NUMBERS
from sclang.estimators.design_checks.assignments import Assignments
from sclang.estimators.design_checks.schemes import ImpossibleAssignmentError, Scheme, Unit
from sclang.estimators.estimate import Estimate, qualify
from sclang.estimators.panel import Level, Panel

type Alternative = Literal["two_sided", "greater", "less"]

EXACT_LIMIT = 100_000

CANNOT_REJECT = (
    "No permissible assignment of these outcomes would give a p-value of 0.05 or less, so a large "
    "p-value is no evidence against an effect."
)
SERIES_LEFT_OUT = (
    "Under some assignments a series has no observations in one condition. The statistic for "
    "those averages the other series, or is zero if there are none; the test remains valid."
)
NO_CONTRAST = "No series was observed under both conditions, so there is no difference to test."

# Statistics closer than this share of the outcome's spread are tied.
_TIED_SHARE = 1e-10
_CELLS_AT_ONCE = 2**20
_DRAWS_AT_ONCE = 1024


@dataclass(frozen=True)
class RandomizationTest:
    """`estimate` holds the statistic and its p-value. `draws` is None where the test is exact.

    `smallest_p` is the least p-value that any assignment of the same outcomes would give, or
    that the number of draws allows.
    """

    estimate: Estimate
    assignments: int
    draws: int | None
    smallest_p: Floats


def randomization_test(
    panel: Panel,
    outcomes: Floats,
    scheme: Scheme,
    rng: np.random.Generator,
    *,
    level: Level = "case",
    alternative: Alternative = "two_sided",
    draws: int = 9_999,
) -> RandomizationTest:
    """Test the mean over series of treatment mean minus baseline mean.

    `level` names the units that were randomised; the series within one share its assignment.
    Raises `ImpossibleAssignmentError` if the scheme could not have produced the panel.
    """
    units, slots = _units(panel, level)
    assignments = scheme.assignments(units)
    exact = assignments.count <= EXACT_LIMIT
    finite = all_finite(outcomes)
    statistic = _MeanDifference(panel.series[panel.observed], np.where(finite, outcomes, 0.0))
    observed, contrasted = statistic(panel.treated[None, panel.observed])

    tally = _Tally(_extremity(observed[0], alternative), statistic.tolerance)
    left_out = not contrasted.all()
    chunk = max(1, _CELLS_AT_ONCE // max(len(slots), len(finite)))
    for treated in _listed(assignments, chunk) if exact else _drawn(assignments, chunk, rng, draws):
        values, complete = statistic(treated[:, slots[panel.observed]])
        tally.add(_extremity(values, alternative))
        left_out |= not complete.all()

    if exact:
        p_value, smallest = tally.hits / assignments.count, tally.at_top / assignments.count
    else:
        p_value, smallest = (1 + tally.hits) / (1 + draws), np.full(len(finite), 1 / (1 + draws))
    estimate = qualify(
        Estimate(observed[0], p_value=p_value),
        {CANNOT_REJECT: smallest > 0.05, SERIES_LEFT_OUT: np.full(len(finite), left_out)},
        {NOT_NUMBERS: ~finite, NO_CONTRAST: np.full(len(finite), not contrasted.any())},
    )
    smallest = np.where(finite & contrasted.any(), smallest, np.nan)
    return RandomizationTest(estimate, assignments.count, None if exact else draws, smallest)


def _units(panel: Panel, level: Level) -> tuple[list[Unit], Integers]:
    """The randomised units, and each row's place among all their occasions laid end to end."""
    units, slots, taken = [], [], 0
    changes = np.flatnonzero(np.diff(panel.units(level))) + 1
    for rows in np.split(np.arange(len(panel.time)), changes):
        times, first, place = np.unique(panel.time[rows], return_index=True, return_inverse=True)
        treated = panel.treated[rows[first]]
        differing = rows[treated[place] != panel.treated[rows]]
        if len(differing):
            raise ImpossibleAssignmentError(
                int(panel.series[differing[0]]),
                f"This series and another of the same {level} are in different conditions at the "
                f"same time, so the {level} cannot have been randomised as a whole.",
            )
        units.append(Unit(int(panel.series[rows[0]]), times, treated))
        slots.append(taken + place)
        taken += len(times)
    return units, np.concatenate(slots)


def _listed(assignments: Assignments, chunk: int) -> Iterator[Mask]:
    for first in range(0, assignments.count, chunk):
        yield assignments.select(np.arange(first, min(first + chunk, assignments.count)))


def _drawn(
    assignments: Assignments, chunk: int, rng: np.random.Generator, draws: int
) -> Iterator[Mask]:
    """Draws in chunks. They are made in lots of a fixed size, so the batch does not alter them."""
    for first in range(0, draws, _DRAWS_AT_ONCE):
        drawn = assignments.draw(rng, min(_DRAWS_AT_ONCE, draws - first))
        yield from np.split(drawn, range(chunk, len(drawn), chunk))


def _extremity(statistics: Floats, alternative: Alternative) -> Floats:
    if alternative == "two_sided":
        return np.abs(statistics)
    return statistics if alternative == "greater" else -statistics


class _MeanDifference:
    """The statistic as a weighting of the observed rows, for many assignments at once."""

    def __init__(self, series: Integers, outcomes: Floats) -> None:
        self.series = series
        self.starts = np.flatnonzero(np.diff(series, prepend=-1))
        self.lengths = np.bincount(series)
        self.centred = outcomes - outcomes[self.starts][series]
        self.tolerance = _TIED_SHARE * np.abs(self.centred).max(axis=0) + rounding_error(outcomes)

    def __call__(self, treated: Mask) -> tuple[Floats, Mask]:
        """The statistics (assignments x batch), and which series each assignment contrasts."""
        n_treated = np.add.reduceat(treated, self.starts, axis=1, dtype=np.intp)
        contrasted = (n_treated > 0) & (n_treated < self.lengths)
        share = contrasted / np.maximum(contrasted.sum(axis=1, keepdims=True), 1)
        if_treated = share / np.maximum(n_treated, 1)
        if_untreated = -share / np.maximum(self.lengths - n_treated, 1)
        weights = np.where(treated, if_treated[:, self.series], if_untreated[:, self.series])
        return weights @ self.centred, contrasted


class _Tally:
    """Running counts of the statistics that reach the observed one, and that tie for the top."""

    def __init__(self, observed: Floats, tolerance: Floats) -> None:
        self.observed, self.tolerance, self.top = observed, tolerance, observed
        self.hits = np.zeros(len(observed), dtype=np.intp)
        self.at_top = np.zeros(len(observed), dtype=np.intp)

    def add(self, statistics: Floats) -> None:
        self.hits += (statistics >= self.observed - self.tolerance).sum(axis=0)
        top = np.maximum(self.top, statistics.max(axis=0))
        self.at_top[top > self.top + self.tolerance] = 0
        self.at_top += (statistics >= top - self.tolerance).sum(axis=0)
        self.top = top
