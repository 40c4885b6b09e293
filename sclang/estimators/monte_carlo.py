"""What many replicates say of an estimator, each figure with its Monte Carlo error.

Chunks of replicates are tallied apart and merged, so memory does not grow with their number.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.estimate import Estimate

ALPHA = 0.05  # for a test that has no interval
_ROUNDING = 1e-20  # An estimator whose variance is this share of its claim does not vary.

MEASURES = (
    "estimated",
    "tested",
    "untested",
    "rejected",
    "wrong_sign",
    "covered",
    "boundary",
    "value",
    "bound_lower",
    "bound_upper",
    "truth",
    "error",
    "squared_error",
    "deviation",
    "scatter",
    "claimed",
    "deviation_if_claimed",
    "scatter_if_claimed",
    "claimed_plus_scatter",
)


@dataclass(frozen=True)
class Tally:
    """The weight, mean and sum of squares of each measure, as (2, measure, unit).

    The first layer is of replicates. The second is of the means of chunks, weighted by their
    squared sizes. It gives the Monte Carlo errors if chunks are `alike`: if the replicates of each
    share some draw, such as which sessions are missing.
    """

    counts: Floats
    means: Floats
    squares: Floats
    alike: bool = False

    @classmethod
    def of(cls, measures: Floats) -> Tally:
        counts, means, squares = _moments(measures)
        return cls(*np.array([[counts, counts**2], [means, means], [squares, 0 * counts]]))

    def merged(self, other: Tally, places: Integers, units: int) -> Tally:
        """With `other`'s units at `places` among `units`: the update of Chan, Golub and LeVeque."""
        counts, means, squares = grown = np.zeros((3, 2, len(MEASURES), units))
        grown[..., : self.counts.shape[-1]] = self.counts, self.means, self.squares
        share = other.counts / np.maximum(counts[..., places] + other.counts, 1)
        gap = other.means - means[..., places]
        squares[..., places] += other.squares + gap**2 * counts[..., places] * share
        means[..., places] += gap * share
        counts[..., places] += other.counts
        return Tally(counts, means, squares)

    def count(self, measure: str) -> Floats:
        return self.counts[0, MEASURES.index(measure)]

    @np.errstate(all="ignore")
    def scatter(self, suffix: str = "") -> tuple[Floats, Floats]:
        """The variance of the deviations, and the sampling variance of that variance."""
        at, total = MEASURES.index(f"deviation{suffix}"), self._variance(f"deviation{suffix}")
        within, sampling = self.mean(f"scatter{suffix}")
        chunks = self.counts[0, at] ** 2 / self.counts[1, at]
        # The means of chunks are taken to be normal.
        return total, sampling + self.alike * 2 * np.maximum(total - within, 0) ** 2 / chunks

    @np.errstate(all="ignore")
    def _variance(self, measure: str) -> Floats:
        count = self.count(measure)
        return np.where(count > 1, self.squares[0, MEASURES.index(measure)] / (count - 1), np.nan)

    @np.errstate(all="ignore")
    def mean(self, measure: str) -> tuple[Floats, Floats]:
        """The mean over the replicates that have it, and the sampling variance of that mean."""
        count = self.count(measure)
        mean = np.where(count > 0, self.means[0, MEASURES.index(measure)], np.nan)
        return mean, self._widened(self._variance(measure) / count, measure, mean, count)

    @np.errstate(all="ignore")
    def share(self, measure: str, replicates: int) -> Estimate:
        """Out of all replicates: one that failed, or gave no row, counts as a no."""
        share = np.rint(self.count(measure) * self.means[0, MEASURES.index(measure)]) / replicates
        variance = self._widened(share * (1 - share) / replicates, measure, share, replicates)
        return Estimate(share, np.sqrt(variance))

    def _widened(self, variance: Floats, measure: str, mean: Floats, total: Floats | int) -> Floats:
        """The cluster-robust variance, if it is larger. Untallied replicates count as zeros."""
        if not self.alike:
            return variance
        at, count = MEASURES.index(measure), self.count(measure)
        size = self.counts[1, at] / count
        squares = self.squares[1, at] + self.counts[1, at] * (self.means[1, at] - mean) ** 2
        squares += (total - count) * size * mean**2
        return np.where(total > size, np.fmax(variance, squares / total / (total - size)), np.nan)


EMPTY = Tally(*np.zeros((3, 2, len(MEASURES), 0)))


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The number of finite values along the last axis, their mean and their sum of squares."""
    known = np.isfinite(values)
    counts = known.sum(axis=-1).astype(float)
    means = np.where(known, values, 0).sum(axis=-1) / np.maximum(counts, 1)
    deviations = values - means[..., None]
    squares = np.where(known, deviations, 0) ** 2
    return counts, means, squares.sum(axis=-1)


@np.errstate(all="ignore")
def tally(estimate: Estimate, truth: Floats, null: float | None, boundary: Mask | None) -> Tally:
    """`estimate` is units by batch. `truth` is NaN where it is unknown."""
    shape = next(a for a in (estimate.value, estimate.bound_lower) if a is not None).shape

    def field(array: Floats | None) -> Floats:
        return np.full(shape, np.nan) if array is None else np.broadcast_to(array, shape)

    def where(defined: Mask, values: Floats | Mask) -> Floats:
        return np.where(defined, values, np.nan)

    value, lower, upper = map(field, (estimate.value, estimate.ci_lower, estimate.ci_upper))
    truth, p_value, claimed = field(truth), field(estimate.p_value), field(estimate.se) ** 2
    estimated = ~np.isnan(value) | ~np.isnan(field(estimate.bound_lower))
    has_interval = ~np.isnan(lower) & ~np.isnan(upper)
    centre = np.nan if null is None else null
    side = 1.0 * (lower > centre) - (upper < centre)
    tested = has_interval & (null is not None)
    rejected = tested & (side != 0)
    if estimate.ci_lower is None:
        tested, rejected = ~np.isnan(p_value), p_value <= ALPHA
    error = value - truth
    deviation = np.where(np.isfinite(truth).any(axis=1, keepdims=True), error, value)
    counts, means, _ = _moments(deviation)
    # Its mean is the variance within chunks, so it gives the Monte Carlo error of the variance.
    scatter = (deviation - means[:, None]) ** 2 * (counts / (counts - 1))[:, None]
    measures = (
        estimated,
        tested,
        estimated & ~tested,
        rejected,
        where(np.isfinite(truth - centre) & (truth != centre), side * (truth - centre) < 0),
        where(has_interval & np.isfinite(truth), (lower <= truth) & (truth <= upper)),
        field(None) if boundary is None else where(estimated, boundary),
        value,
        field(estimate.bound_lower),
        field(estimate.bound_upper),
        truth,
        error,
        error**2,
        deviation,
        scatter,
        where(np.isfinite(scatter), claimed),
        where(np.isfinite(claimed), deviation),
        where(np.isfinite(claimed), scatter),
        claimed + scatter,
    )
    return Tally.of(np.array(measures, float))


@np.errstate(all="ignore")
def performance(tally: Tally, replicates: int) -> dict[str, Estimate]:
    """Each figure but the power. It is NaN for a unit to which it does not apply."""

    def mean(measure: str) -> Estimate:
        value, variance = tally.mean(measure)
        return Estimate(value, np.sqrt(variance))

    def complement(measure: str) -> Estimate:
        share = tally.share(measure, replicates)
        assert share.value is not None
        return Estimate(1 - share.value, share.se)

    scatter, scatter_variance = tally.scatter()
    squared, squared_variance = tally.mean("squared_error")
    untested: Any = tally.share("untested", replicates)
    sometimes = (untested.value > 0) & (tally.mean("tested")[0] > 0)
    return {
        "true_value": Estimate(tally.mean("truth")[0]),
        "mean": mean("value"),
        "mean_bound_lower": mean("bound_lower"),
        "mean_bound_upper": mean("bound_upper"),
        "bias": mean("error"),
        "variance": Estimate(scatter, np.sqrt(scatter_variance)),
        "mean_squared_error": mean("squared_error"),
        "rmse": Estimate(np.sqrt(squared), np.sqrt(squared_variance / squared) / 2),
        "coverage": mean("covered"),
        "relative_variance": _relative_variance(tally),
        "wrong_sign_share": mean("wrong_sign"),
        "boundary_share": mean("boundary"),
        "no_interval_share": Estimate(np.where(sometimes, untested.value, np.nan), untested.se),
        "failed_share": complement("estimated"),
    }


def _relative_variance(tally: Tally) -> Estimate:
    """The mean squared standard error over the true variance, with a delta-method error."""
    claimed, claimed_variance = tally.mean("claimed")
    scatter, scatter_variance = tally.scatter("_if_claimed")
    both, alone = (tally.mean(name)[1] for name in ("claimed_plus_scatter", "scatter_if_claimed"))
    covariance = (both - claimed_variance - alone) / 2
    ratio = np.where(scatter > _ROUNDING * claimed, claimed / scatter, np.nan)
    variance = claimed_variance + ratio**2 * scatter_variance - 2 * ratio * covariance
    return Estimate(ratio, np.sqrt(variance) / scatter)
