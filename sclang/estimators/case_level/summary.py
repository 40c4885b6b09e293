"""A phase reduced to its mean, variance and count, as a paper would report it."""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask

# A difference below this share of the outcome's size is left over from arithmetic.
NEGLIGIBLE = 1e-13

NO_PHASE = (
    "This series has no observations in one of the two conditions, so there is nothing to "
    "compare. Check its phase labels."
)
NOT_NUMBERS = "This series has outcomes that are not finite numbers. Correct or remove them."
IMPOSSIBLE_SUMMARY = (
    "A phase has a negative or infinite variance, or a number of observations that is not a "
    "whole number. Check the reported figures."
)


@dataclass(frozen=True)
class PhaseSummary:
    """One phase of each member of a batch. `variance` divides by count - 1; NaN if unknown."""

    mean: Floats
    variance: Floats
    count: Floats | Integers

    @property
    def known_variance(self) -> Floats:
        """NaN for a single observation, whatever was reported for it."""
        return np.where(self.count > 1, self.variance, np.nan)


def summarise(phase: Floats) -> PhaseSummary:
    """Summarise outcomes laid out as observations x batch."""
    count, batch = phase.shape
    counts = np.full(batch, count)
    if count == 0:
        return PhaseSummary(np.full(batch, np.nan), np.full(batch, np.nan), counts)
    with np.errstate(all="ignore"):
        # Measured from its first point, a constant phase has a variance of exactly zero.
        offsets = phase - phase[0]
        mean_offset = offsets.sum(axis=0) / count
        variance = np.square(offsets - mean_offset).sum(axis=0) / (count - 1)
        return PhaseSummary(phase[0] + mean_offset, variance, counts)


@np.errstate(all="ignore")
def combine(means: Floats, variances: Floats, counts: Floats) -> PhaseSummary:
    """Reported phases, laid out as phases x batch, as if their observations were one phase."""
    count = counts.sum(axis=0)
    mean = (counts * means).sum(axis=0) / count
    within = np.where(counts > 1, (counts - 1) * variances, 0.0)
    squares = (within + counts * (means - mean) ** 2).sum(axis=0)
    return PhaseSummary(mean, squares / (count - 1), count)


def summary_failures(baseline: PhaseSummary, treatment: PhaseSummary) -> dict[str, Mask]:
    """The reasons for which no estimator can use a pair of summaries."""

    def impossible(phase: PhaseSummary) -> Mask:
        return (phase.variance < 0) | np.isinf(phase.variance) | (phase.count % 1 != 0)

    return {
        NO_PHASE: (baseline.count < 1) | (treatment.count < 1),
        NOT_NUMBERS: ~(np.isfinite(baseline.mean) & np.isfinite(treatment.mean)),
        IMPOSSIBLE_SUMMARY: impossible(baseline) | impossible(treatment),
    }
