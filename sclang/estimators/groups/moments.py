"""Smooth functions of a covariance matrix, with their errors by the delta method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.least_squares import Columns, LinearFit, Regressors
from sclang.estimators.groups.result import GroupError, listed


@dataclass(frozen=True)
class Smooth:
    """A value, and its gradient with respect to the covariance matrix."""

    value: float
    gradient: Floats

    def __add__(self, other: Smooth) -> Smooth:
        return Smooth(self.value + other.value, self.gradient + other.gradient)

    def __sub__(self, other: Smooth) -> Smooth:
        return Smooth(self.value - other.value, self.gradient - other.gradient)

    def __mul__(self, other: Smooth | float) -> Smooth:
        if not isinstance(other, Smooth):
            return Smooth(self.value * other, self.gradient * other)
        gradient = self.gradient * other.value + other.gradient * self.value
        return Smooth(self.value * other.value, gradient)

    def __pow__(self, power: float) -> Smooth:
        return Smooth(self.value**power, self.gradient * (power * self.value ** (power - 1)))

    def __truediv__(self, other: Smooth) -> Smooth:
        return self * other**-1

    def widened(self, factor: float) -> Smooth:
        """The same value with its standard error multiplied."""
        return Smooth(self.value, self.gradient * factor)


class Moments:
    """The covariances of some columns. `like` lends its kind of errors and its clusters."""

    def __init__(self, columns: Columns, like: Regressors) -> None:
        self.place = {name: index for index, name in enumerate(columns)}
        self._like = like
        self._centred = np.array(list(columns.values()), dtype=float)
        self._centred -= self._centred.mean(axis=1, keepdims=True)
        self.matrix = self._centred @ self._centred.T / like.rows

    def constant(self, value: float) -> Smooth:
        return Smooth(value, np.zeros_like(self.matrix))

    def covariance(
        self,
        first: str,
        second: str,
        given: Sequence[str] = (),
        noise: Mapping[str, Smooth] | None = None,
    ) -> Smooth:
        """The partial covariance, after taking the error variances `noise` off their columns."""
        matrix = self._denoised(noise or {})
        pair = [self.place[first], self.place[second]]
        residual = np.eye(len(matrix))[pair]
        if held := [self.place[name] for name in given]:
            rows = matrix[held]
            residual[:, held] = -np.linalg.solve(rows[:, held], rows[:, pair]).T
        left, right = residual
        product = np.outer(left, right)
        gradient = (product + product.T) / 2
        for name, variance in (noise or {}).items():
            gradient -= product[self.place[name], self.place[name]] * variance.gradient
        return Smooth(float(left @ matrix @ right), gradient)

    def slope(
        self,
        outcome: str,
        predictor: str,
        given: Sequence[str] = (),
        noise: Mapping[str, Smooth] | None = None,
    ) -> Smooth:
        shared = self.covariance(outcome, predictor, given, noise)
        return shared / self.covariance(predictor, predictor, given, noise)

    def correlation(self, first: str, second: str, given: Sequence[str] = ()) -> Smooth:
        squares = self.covariance(first, first, given) * self.covariance(second, second, given)
        return self.covariance(first, second, given) * squares**-0.5

    def standardized(self, slope: Smooth, outcome: str, predictor: str) -> Smooth:
        ratio = self.covariance(predictor, predictor) / self.covariance(outcome, outcome)
        return slope * ratio**0.5

    def noise(self, name: str, reliability: float | str, given: Sequence[str] = ()) -> Smooth:
        """The error variance, from a reliability or from the column of a second measurement."""
        variance = self.covariance(name, name, given)
        if isinstance(reliability, str):
            return variance - self.covariance(name, reliability, given)
        if not 0 < reliability <= 1:
            raise GroupError(
                f"The reliability of `{name}` is {reliability:g}. Give one above 0 and at most 1."
            )
        return variance * (1 - reliability)

    def leaves_variance(self, names: Sequence[str], noise: Mapping[str, Smooth]) -> bool:
        """Whether true scores with these error variances can exist."""
        places = [self.place[name] for name in names]
        spread = np.sqrt(self.matrix.diagonal()[places])
        cosines = self._denoised(noise)[np.ix_(places, places)] / spread / spread[:, None]
        return bool(np.linalg.eigvalsh(cosines)[0] > 1e-10)

    def require_variance(self, names: Sequence[str], noise: Mapping[str, Smooth]) -> None:
        if not self.leaves_variance(names, noise):
            raise GroupError(
                f"The reliability of {listed(noise)} is too low for these data: no true variation "
                f"is left among {listed(names)}. Check the reliability, or use fewer covariates."
            )

    def variance(self, quantity: Smooth) -> float:
        """The large-sample variance: normal theory if classical, else from each row's influence."""
        rows, cluster = self._like.rows, self._like.cluster
        if self._like.se == "classical":
            product = quantity.gradient @ self.matrix
            return max(2 * float((product * product.T).sum()) / rows, 0)
        influence = np.einsum("kr,kr->r", quantity.gradient @ self._centred, self._centred)
        influence -= influence.mean()
        if cluster is not None:
            influence = np.bincount(cluster, influence)
        return float(influence @ influence) / rows**2

    def _denoised(self, noise: Mapping[str, Smooth]) -> Floats:
        matrix = self.matrix.copy()
        for name, variance in noise.items():
            matrix[self.place[name], self.place[name]] -= variance.value
        return matrix


def widening(fit: LinearFit, name: str) -> float:
    """The ratio of a coefficient's standard error to its large-sample one."""
    regressors = fit.regressors
    if regressors.se == "classical":
        return (regressors.rows / fit.residual_df) ** 0.5
    direction = fit.direction({name: 1.0})
    plain = direction @ regressors.basis * fit.residuals
    if regressors.cluster is not None:
        plain = np.bincount(regressors.cluster, plain).astype(float, copy=False)
    corrected, size = direction @ fit.scores, plain @ plain
    return float(corrected @ corrected / size) ** 0.5 if size > 0 else 1.0


def like_coefficient(
    moments: Moments, quantity: Smooth, fit: LinearFit, name: str, confidence: float
) -> Estimate:
    """An estimate with the small-sample correction, df and cautions of a kindred coefficient."""
    variance = moments.variance(quantity) * widening(fit, name) ** 2
    return fit.infer(quantity.value, variance, {name: 1.0}, confidence)
