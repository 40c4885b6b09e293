"""What many replicates say of an estimator, each figure with its Monte Carlo error.

Chunks of replicates are tallied apart and merged, so memory does not grow with their number.
"""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.estimate import Estimate

ALPHA = 0.05  # for a test that has no interval

MEASURES = (
    "estimated",
    "tested",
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
    "scatter",
    "claimed",
    "scatter_if_claimed",
    "claimed_plus_scatter",
)


@dataclass(frozen=True)
class Tally:
    """Measures by units: the number of replicates that have each, its mean, and its squares."""

    counts: Floats
    means: Floats
    squares: Floats

    @classmethod
    def of(cls, measures: Floats) -> "Tally":
        known = np.isfinite(measures)
        counts = known.sum(axis=-1).astype(float)
        means = np.where(known, measures, 0).sum(axis=-1) / np.maximum(counts, 1)
        return cls(
            counts, means, (np.where(known, measures - means[..., None], 0) ** 2).sum(axis=-1)
        )

    def merged(self, other: "Tally", places: Integers, units: int) -> "Tally":
        """With `other`'s units at `places` among `units`: the update of Chan, Golub and LeVeque."""
        room = (0, 0), (0, units - self.counts.shape[1])
        counts, means, squares = (
            np.pad(own, room) for own in (self.counts, self.means, self.squares)
        )
        share = other.counts / np.maximum(counts[:, places] + other.counts, 1)
        gap = other.means - means[:, places]
        squares[:, places] += other.squares + gap**2 * counts[:, places] * share
        means[:, places] += gap * share
        counts[:, places] += other.counts
        return Tally(counts, means, squares)

    def count(self, measure: str) -> Floats:
        return self.counts[MEASURES.index(measure)]

    @np.errstate(all="ignore")
    def mean(self, measure: str) -> tuple[Floats, Floats]:
        """The mean over the replicates that have it, and the sampling variance of that mean."""
        at, count = MEASURES.index(measure), self.count(measure)
        return np.where(count > 0, self.means[at], np.nan), self.squares[at] / count / (count - 1)

    def share(self, measure: str, replicates: int) -> Estimate:
        """Out of all replicates: one that failed, or gave no row, counts as a no."""
        share = np.rint(self.count(measure) * self.means[MEASURES.index(measure)]) / replicates
        return Estimate(share, np.sqrt(share * (1 - share) / replicates))


EMPTY = Tally(*np.zeros((3, len(MEASURES), 0)))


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
    deviation = error if np.isfinite(truth).any() else value
    plain = Tally.of(deviation)
    scatter = (deviation - plain.means[:, None]) ** 2 * (plain.counts / (plain.counts - 1))[:, None]
    measures = (
        estimated,
        tested,
        rejected,
        where(np.isfinite(truth) & (truth != centre), side * (truth - centre) < 0),
        where(has_interval & np.isfinite(truth), (lower <= truth) & (truth <= upper)),
        field(None) if boundary is None else where(estimated, boundary),
        value,
        field(estimate.bound_lower),
        field(estimate.bound_upper),
        truth,
        error,
        error**2,
        scatter,
        where(np.isfinite(scatter), claimed),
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

    squared, squared_variance = tally.mean("squared_error")
    untested = tally.share("estimated", replicates).value - tally.share("tested", replicates).value  # type: ignore[operator]
    untested = np.where((untested > 0) & (tally.mean("tested")[0] > 0), untested, np.nan)
    return {
        "true_value": Estimate(tally.mean("truth")[0]),
        "mean": mean("value"),
        "mean_bound_lower": mean("bound_lower"),
        "mean_bound_upper": mean("bound_upper"),
        "bias": mean("error"),
        "variance": mean("scatter"),
        "mean_squared_error": mean("squared_error"),
        "rmse": Estimate(np.sqrt(squared), np.sqrt(squared_variance / squared) / 2),
        "coverage": mean("covered"),
        "relative_variance": _relative_variance(tally),
        "wrong_sign_share": mean("wrong_sign"),
        "boundary_share": mean("boundary"),
        "no_interval_share": Estimate(untested, np.sqrt(untested * (1 - untested) / replicates)),
        "failed_share": complement("estimated"),
    }


def _relative_variance(tally: Tally) -> Estimate:
    """The mean squared standard error over the true variance, with a delta-method error."""
    claimed, claimed_variance = tally.mean("claimed")
    scatter, scatter_variance = tally.mean("scatter_if_claimed")
    covariance = (tally.mean("claimed_plus_scatter")[1] - claimed_variance - scatter_variance) / 2
    ratio = claimed / scatter
    variance = claimed_variance + ratio**2 * scatter_variance - 2 * ratio * covariance
    return Estimate(ratio, np.sqrt(variance) / scatter)
