"""Moving phase means off 0 and 100%, where logarithms and odds are undefined."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.case_level.summary import NEGLIGIBLE, PhaseSummary, summary_failures
from sclang.estimators.estimate import merge

# Proportions read off a graph may stray this far outside 0 to 1.
GRAPH_ERROR = 0.02

TRUNCATED = {
    phase: (
        f"The {phase} mean is at or next to a limit of the scale (0 or 100%), and was moved "
        "inside it by the truncation constant. The size of the estimate depends on that constant."
    )
    for phase in ("baseline", "treatment")
}
VARIANCE_RAISED = (
    "A phase has almost no variation, so its variance was raised to a floor set by the "
    "resolution of the recording. The standard error depends on that floor."
)
ORDER_CHANGED = (
    "Truncation changed which phase has the higher mean, so do not interpret the sign of the "
    "estimate."
)
NEGATIVE_MEAN = (
    "A phase has a negative mean, but a ratio needs an outcome that starts at a true zero. "
    "Check the data, or use a standardised or overlap index."
)
ABOVE_ONE = "A phase has a mean above 100%. Check the data and the declared scale."
BOTH_AT_LIMIT = (
    "Both phases lie wholly at the same limit of the scale (0 or 100%), so the data say nothing "
    "about their ratio. Use an overlap index for this series."
)
UNKNOWN_CONSTANT = (
    "A phase lies wholly at a limit of the scale (0 or 100%), and the constant that would move "
    "it inside is unknown. Declare the number of intervals or trials, or the session length."
)
FRACTIONAL_COUNTS = (
    "A phase mean is above zero but smaller than whole counts could give, and raising it to the "
    "floor for counts could reverse the effect. If the outcomes are rates, declare them as rates."
)


@dataclass(frozen=True)
class Truncation:
    """How to treat a mean at a limit of the scale.

    `resolution` is one over the smallest step of the outcome: 1 for counts, the minutes observed
    for rates, the number of intervals for proportions, and infinity where it is unknown.
    `floor` keeps every mean and variance off the limit; `replace` moves only a mean that is on it.
    """

    resolution: Floats | float = np.inf
    rule: Literal["floor", "replace"] = "floor"

    def constant(self, count: Floats | Integers) -> Floats:
        """How far inside the limit the mean of `count` observations is put; zero if unknown."""
        return 1 / (2 * self.resolution * np.maximum(count, 1))


UNKNOWN_RESOLUTION = Truncation()


@dataclass(frozen=True)
class TruncatedPhases:
    baseline: PhaseSummary
    treatment: PhaseSummary
    cautions: dict[str, Mask]
    failures: dict[str, Mask]


def truncate(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    truncation: Truncation,
    *,
    proportions: Mask | bool,
    below_one: Mask | bool,
) -> TruncatedPhases:
    """Keep both means above zero and, for the members in `below_one`, below one."""
    cautions: dict[str, Mask] = {}
    problems: dict[str, Mask] = {}
    means, moved = [], []
    for name, phase in (("baseline", baseline), ("treatment", treatment)):
        constant = truncation.constant(phase.count)
        mean = _snap_to_limits(phase.mean, constant, proportions, below_one)
        inside = _move_inside(
            PhaseSummary(mean, phase.variance, phase.count), truncation, below_one
        )
        shifted = inside.mean != mean
        raised = (inside.variance > phase.variance) & ~shifted
        cautions = merge(cautions, {TRUNCATED[name]: shifted, VARIANCE_RAISED: raised})
        found = {
            NEGATIVE_MEAN: mean < 0,
            ABOVE_ONE: (mean > 1) & below_one,
            UNKNOWN_CONSTANT: (inside.mean <= 0) | ((inside.mean >= 1) & below_one),
            FRACTIONAL_COUNTS: shifted & (mean > 0) & np.logical_not(proportions),
        }
        problems = merge(problems, found)
        means.append(mean)
        moved.append(inside)
    cautions[ORDER_CHANGED] = np.sign(means[1] - means[0]) != np.sign(moved[1].mean - moved[0].mean)
    same_limit = (means[0] == means[1]) & ((means[0] == 0) | ((means[0] == 1) & below_one))
    failures = merge(summary_failures(baseline, treatment), {BOTH_AT_LIMIT: same_limit}, problems)
    return TruncatedPhases(moved[0], moved[1], cautions, failures)


def _snap_to_limits(
    mean: Floats, constant: Floats, proportions: Mask | bool, below_one: Mask | bool
) -> Floats:
    """Put on the limit a mean that misses it only by rounding or by the reading of a graph."""
    overshoot = np.where(proportions, GRAPH_ERROR, constant)
    at_zero = (mean >= -overshoot) & (mean <= NEGLIGIBLE * proportions)
    at_one = (mean >= 1 - NEGLIGIBLE) & (mean <= 1 + overshoot) & below_one
    return np.where(at_zero, 0.0, np.where(at_one, 1.0, mean))


def _move_inside(
    phase: PhaseSummary, truncation: Truncation, below_one: Mask | bool
) -> PhaseSummary:
    lowest = truncation.constant(phase.count)
    highest = np.where(below_one, 1 - lowest, np.inf)
    mean, variance = np.clip(phase.mean, lowest, highest), phase.known_variance
    variance = np.where(np.sqrt(variance) <= NEGLIGIBLE * phase.mean, 0.0, variance)
    if truncation.rule == "floor":
        variance = np.maximum(variance, (2 * lowest) ** 2 / phase.count)  # 1 / (D² N³)
    else:
        mean = np.where((phase.mean == 0) | (phase.mean == 1), mean, phase.mean)
    return PhaseSummary(mean, variance, phase.count)
