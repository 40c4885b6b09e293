"""What the moment estimators read from a study's layout: phases, and rows that can be compared."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.panel import Panel


class Obstacle(Enum):
    """Why no outcomes whatever would give a moment estimate. Each value is the sentence to show."""

    ONE_CASE = "A between-case effect size needs at least two cases."
    NESTING = (
        "The moment estimator needs one series per case, and random terms by case only. "
        "Estimate by REML instead."
    )
    BY_PHASE = "The moment estimator has one error variance for all phases. Use REML instead."
    UNKNOWN_DECAY = "The moment estimator cannot estimate a decay. State the decay, or use REML."
    MISSING_PHASE = (
        "The moment estimator needs outcomes under both baseline and treatment from every case. "
        "Leave out the cases that lack one, or estimate by REML."
    )
    INCOMPLETE_PAIR = (
        "The moment estimator needs phases in complete baseline-treatment pairs. "
        "Leave out the unpaired phase, or estimate by REML."
    )
    SHORT_SERIES = (
        "There are too few observations within cases to separate the model's terms from error. "
        "Use a model with fewer terms, or estimate by REML."
    )
    NO_COMPARABLE_CASES = (
        "The moment estimator compares cases that are seen on the same occasion under the same "
        "conditions, and there is no such occasion. Estimate by REML instead."
    )
    VARIANCE_FUNCTION = (
        "Too few occasions have two comparable untreated cases to show how the variance between "
        "cases changes. Use a model with fewer random terms, or estimate by REML."
    )
    EFFECT = (
        "This schedule cannot separate the treatment effect from the model's other terms. "
        "Use a model with fewer terms."
    )


class MomentLayoutError(ValueError):
    """The layout or model rules the estimator out. `cases` is empty if no one case is at fault."""

    def __init__(self, reason: Obstacle, cases: tuple[int, ...] = ()) -> None:
        super().__init__(reason, cases)
        self.reason = reason
        self.cases = cases

    def __str__(self) -> str:
        return self.reason.value


def run_bounds(keys: Integers) -> Integers:
    """Where each stretch of equal keys starts, and where the last one stops."""
    edge = np.empty(len(keys) + 1, dtype=bool)
    edge[0] = edge[-1] = True
    np.not_equal(keys[1:], keys[:-1], out=edge[1:-1])
    return edge.nonzero()[0]


class Runs(NamedTuple):
    """Stretches of consecutive rows: the stretch of each row, and where each starts."""

    label: Integers
    starts: Integers
    sizes: Integers

    @classmethod
    def of(cls, keys: Integers) -> Runs:
        bounds = run_bounds(keys)
        starts = bounds[:-1]
        sizes = bounds[1:] - starts
        return cls(np.arange(len(sizes)).repeat(sizes), starts, sizes)

    def centred(self, values: Floats) -> Floats:
        means = np.add.reduceat(values, self.starts) / self.sizes[:, None]
        return values - means.repeat(self.sizes, axis=0)


class Groups(NamedTuple):
    """Rows of different cases that have the same mean and variance, listed group by group."""

    rows: Integers
    runs: Runs

    @classmethod
    def of(cls, keys: Integers, smallest: int) -> Groups:
        """Keys must rise with time within each case. Smaller groups are left out."""
        rows = keys.argsort(kind="stable")
        rows = rows[np.bincount(keys)[keys[rows]] >= smallest]
        if not len(rows):
            raise MomentLayoutError(Obstacle.NO_COMPARABLE_CASES)
        return cls(rows, Runs.of(keys[rows]))

    def weighted_squares(self, weights: Floats, outcomes: Floats) -> Floats:
        """y'Ay of (7.6), given each group's entry of B."""
        return weights[self.runs.label] @ self.runs.centred(outcomes[self.rows]) ** 2


def require_both_conditions(panel: Panel, cases: Runs) -> None:
    treated = np.add.reduceat(panel.treated[panel.observed], cases.starts, dtype=np.intp)
    lacking = (treated == 0) | (treated == cases.sizes)
    if np.count_nonzero(lacking):
        raise MomentLayoutError(Obstacle.MISSING_PHASE, tuple(lacking.nonzero()[0].tolist()))


def paired_phases(panel: Panel) -> tuple[Runs, Integers]:
    """The observed rows of each phase of each case, and each row's phase number in its case."""
    phase = Runs.of(2 * panel.case + panel.treated).label
    number = (phase - phase[panel.series_starts][panel.case])[panel.observed]
    phase = phase[panel.observed]
    cells = Runs.of(phase)
    pairs = Runs.of((phase - number % 2)[cells.starts])
    unpaired = cells.starts[pairs.starts[pairs.sizes == 1]]
    if len(unpaired):
        cases = np.unique(panel.case[panel.observed][unpaired])
        raise MomentLayoutError(Obstacle.INCOMPLETE_PAIR, tuple(cases.tolist()))
    return cells, number
