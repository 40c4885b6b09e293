"""Slopes within and between clusters, and cluster by cluster."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import ROBUST, Inference, labels, variables
from sclang.estimators.groups.least_squares import ROUNDING, Columns, Regressors
from sclang.estimators.groups.regression import reversal
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure, inferred
from sclang.estimators.groups.sandwich import numbered


class Clusters(NamedTuple):
    labels: NDArray[Any]
    units: Integers
    sizes: Integers

    @classmethod
    def of(cls, data: Columns, name: str) -> Clusters:
        column = labels(data, name)
        units = numbered(column)
        sizes = np.bincount(units)
        if len(sizes) < 3:
            raise GroupError(
                f"`{name}` has fewer than three clusters, too few to study variation between "
                "them. Check the column, or compare the clusters as groups."
            )
        return cls(column, units, sizes)

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.units, values).astype(float, copy=False)

    def split(self, values: Floats) -> tuple[Floats, Floats]:
        """Each cluster's mean, and each row's distance from its own."""
        centre = values.mean()
        means = self.sums(values - centre) / self.sizes
        return means + centre, values - centre - means[self.units]


def negligible(part: Floats, whole: Floats) -> bool:
    """Whether a part of a column varies by no more than the column's rounding."""
    return bool(np.ptp(part) <= 10 * ROUNDING * np.abs(whole).max())


def contextual_slope(
    data: Columns, outcome: str, predictor: str, cluster: str, *, inference: Inference = ROBUST
) -> GroupFit:
    """The slope between clusters less that within them. Errors are clustered."""
    response, columns = variables(data, outcome, predictor)
    clusters, values = Clusters.of(data, cluster), columns[predictor]
    means, deviations = clusters.split(values)
    for part, where in ((deviations, "within"), (means, "between")):
        if negligible(part, values):
            raise GroupError(
                f"`{predictor}` does not vary {where} the clusters of `{cluster}`, so its slope "
                "there cannot be estimated. Use a predictor that varies at both levels."
            )
    inference = inference.clustered_by(cluster)
    units = clusters.units if inference.cluster == cluster else inference.labels(data)
    within, between = f"{predictor} within {cluster}", f"{predictor} by {cluster}"
    parts = {within: deviations, between: means[clusters.units]}
    fit = Regressors(parts, se=inference.se, cluster=units).fit(response)
    total = Regressors(columns, se=inference.se, cluster=units).fit(response)
    centred, confidence = means - means.mean(), inference.confidence
    unweighted = centred @ clusters.split(response)[0] / (centred @ centred)
    share = 1 - deviations.var() / values.var()
    supporting: dict[Key, Estimate] = {
        ("total", None): total.coefficient(predictor, confidence),
        ("between", None): fit.coefficient(between, confidence),
        ("within", None): fit.coefficient(within, confidence),
        ("between_unweighted", None): figure(unweighted),
        ("eta_squared", None): figure(share),
        # Total minus between, since total = share x between + (1 - share) x within.
        ("aggregation_bias", None): fit.contrast(
            {within: 1 - share, between: share - 1}, confidence
        ),
        ("clusters", None): figure(len(means)),
    }
    effect = cautioned(
        fit.contrast({between: 1, within: -1}, confidence),
        *reversal(total[predictor], fit[within], predictor, [cluster]),
    )
    return GroupFit(effect, supporting, inference.describe("between minus within slope"))


def groupwise_regression(
    data: Columns, outcome: str, predictor: str, cluster: str, *, confidence: float = 0.95
) -> GroupFit:
    """The plain mean of each cluster's own slope, with the error of a mean."""
    response, columns = variables(data, outcome, predictor)
    clusters, values = Clusters.of(data, cluster), columns[predictor]
    deviations = clusters.split(values)[1]
    squares = clusters.sums(deviations**2)
    usable = squares > clusters.sizes * (10 * ROUNDING * np.abs(values).max()) ** 2
    count = np.count_nonzero(usable)
    if count < 2:
        raise GroupError(
            f"`{predictor}` varies within fewer than two clusters of `{cluster}`, so there are no "
            "slopes to average. Use a predictor that varies within clusters."
        )
    slopes = clusters.sums(deviations * clusters.split(response)[1])[usable] / squares[usable]
    spread = slopes.std(ddof=1)
    effect = inferred(slopes.mean(), spread / count**0.5, confidence, count - 1)
    if count < len(usable):
        effect = cautioned(
            effect,
            f"Clusters in which `{predictor}` does not vary have no slope, and are left out.",
        )
    names = np.empty(len(usable), dtype=clusters.labels.dtype)
    names[clusters.units] = clusters.labels
    supporting: dict[Key, Estimate] = {
        ("clusters", None): figure(count),
        ("clusters_left_out", None): figure(len(usable) - count),
        ("slope_sd", None): figure(spread),
    }
    for name, own in zip(names[usable].tolist(), slopes[:, None], strict=True):
        supporting["slope", str(name)] = Estimate(own)
    return GroupFit(effect, supporting, "mean of the clusters' least squares slopes")
