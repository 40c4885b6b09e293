"""Generalised least squares under (5.23), where each study's V is diagonal plus tau^2 11'."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats
from sclang.estimators.synthesis.sample import Sample, Studies


@dataclass(frozen=True)
class Precision:
    """The inverse of V. Its arrays have a middle axis of one, to act on several columns at once.

    `weights` invert the diagonal, `totals` are their sums by study, and `shrinkage` is
    1 / (1 + tau^2 totals). The case variance may be complex, which gives a resolvent of V.
    """

    studies: Studies
    weights: NDArray[Any]
    shares: NDArray[Any]
    totals: NDArray[Any]
    shrinkage: NDArray[Any]

    @classmethod
    def of(cls, sample: Sample, study_variance: Floats, case_variance: NDArray[Any]) -> Precision:
        studies = sample.studies
        weights = (sample.present / (sample.variances + case_variance[:, None]))[:, None]
        totals = studies.sums(weights)
        shares = weights / studies.spread(np.where(totals == 0, 1, totals))
        return cls(
            studies, weights, shares, totals, 1 / (1 + study_variance[:, None, None] * totals)
        )

    def times(self, columns: Floats) -> NDArray[Any]:
        """Sherman-Morrison, split at the study means so that a large tau^2 loses no digits."""
        means = self.studies.sums(self.shares * columns)
        deviations = columns - self.studies.spread(means)
        return self.weights * (deviations + self.studies.spread(means * self.shrinkage))


@dataclass(frozen=True)
class WeightedFit:
    """The fit in a basis where X'WX = I, so that the coefficients have unit covariance.

    `components` holds each member's study and case variance; `influence` is WX.
    """

    sample: Sample
    components: Floats
    precision: Precision
    design: Floats
    influence: Floats
    contrasts: Floats
    coefficients: Floats
    residuals: Floats
    weighted_residuals: Floats

    @classmethod
    def of(cls, sample: Sample, components: Floats) -> WeightedFit:
        precision = Precision.of(sample, *components.T)
        weighted = precision.times(sample.design)
        values, vectors = np.linalg.eigh(weighted @ sample.design.mT)
        whitening = vectors / np.sqrt(np.maximum(values, 1e-16 * values[:, -1:]))[:, None]
        design, influence = whitening.mT @ sample.design, whitening.mT @ weighted
        coefficients = influence @ sample.estimates[..., None]
        residuals = sample.estimates[:, None] - coefficients.mT @ design
        return cls(
            sample,
            components,
            precision,
            design,
            influence,
            sample.contrasts @ whitening,
            coefficients,
            residuals,
            precision.times(residuals),
        )

    @property
    def residual_squares(self) -> Floats:
        """e'We, which is Cochran's Q when both variances are zero."""
        return np.maximum((self.residuals * self.weighted_residuals).sum(axis=(1, 2)), 0)
