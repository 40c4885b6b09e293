"""Weighted least squares with classical, robust and clustered errors."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.result import (
    GroupError,
    cautioned,
    figure,
    inferred,
    listed,
    not_finite,
)
from sclang.estimators.groups.sandwich import Errors as Errors
from sclang.estimators.groups.sandwich import Sandwich, numbered

type Columns = Mapping[str, NDArray[Any]]
INTERCEPT = "(intercept)"

# A column is collinear if those before it leave less than this share of its variance.
_COLLINEAR = 1e-12
# Variation below this share of a column's size is rounding.
ROUNDING = 1e-13
_FEW_CLUSTERS = 30


class Regressors:
    """Columns made ready for any number of outcomes. The intercept, if any, comes first.

    Weights are positive. `cluster` holds a label for each row, and turns hc0 to hc3 into CR0 to
    CR3. `basis` is orthonormal, and equals `to_model.T` times the weighted columns.
    """

    def __init__(
        self,
        columns: Columns,
        *,
        se: Errors = "hc2",
        weights: Floats | None = None,
        cluster: NDArray[Any] | None = None,
        intercept: bool = True,
    ) -> None:
        self.names = (INTERCEPT, *columns) if intercept else tuple(columns)
        self.se, self.intercept = se, intercept
        size, self.rows = len(self.names), len(next(iter(columns.values())))
        if self.rows <= size:
            raise GroupError(
                f"There are {self.rows} rows, too few to estimate {size} coefficients for "
                f"{listed(columns)} and their errors. Use more rows or fewer columns."
            )
        self.cluster = None if cluster is None else numbered(cluster)
        if self.cluster is not None and se != "classical" and not self.cluster.any():
            raise GroupError(
                "All rows belong to one cluster, so clustered errors cannot be estimated. "
                "Check the cluster column, or declare none."
            )
        self.root_weights = None if weights is None else np.sqrt(weights)
        matrix = np.empty((size, self.rows))
        matrix[0] = 1
        for row, column in zip(matrix[intercept:], columns.values(), strict=True):
            row[:] = column
        centring = np.eye(size)
        with np.errstate(invalid="ignore"):
            if intercept:
                means = (
                    matrix.sum(axis=1) / self.rows
                    if weights is None
                    else matrix @ weights / weights.sum()
                )
                matrix[1:] -= means[1:, None]
                centring[0, 1:] = -means[1:]
            if self.root_weights is not None:
                matrix *= self.root_weights
            products = matrix @ matrix.T
        self._refuse_flat(products.diagonal(), centring[0] ** 2 * products[0, 0] * intercept)
        whitening, pivot = self._whitening(products)
        self.basis = whitening @ matrix
        if pivot < 1e-3:  # A second pass restores the digits that cross products lose.
            again = self._whitening(self.basis @ self.basis.T)[0]
            self.basis, whitening = again @ self.basis, again @ whitening
        self.to_model = centring @ whitening.T

    @cached_property
    def sandwich(self) -> Sandwich:
        return Sandwich(self.basis, self.se, self.cluster)

    def fit(self, outcome: Floats) -> LinearFit:
        if not np.isfinite(outcome).all():
            raise not_finite("The outcome")
        centre = outcome.sum() / len(outcome) if self.intercept else 0.0
        weighted = outcome - centre
        if self.root_weights is not None:
            weighted *= self.root_weights
        projection = self.basis @ weighted
        coefficients = self.to_model @ projection
        coefficients[0] += centre
        weighted -= projection @ self.basis
        return LinearFit(self, coefficients, weighted, float(projection @ projection))

    def _refuse_flat(self, squares: Floats, removed: Floats) -> None:
        for name, square, level in zip(self.names, squares.tolist(), removed.tolist(), strict=True):
            if not square < np.inf:
                raise not_finite(f"`{name}`")
            if square <= ROUNDING**2 * level:
                raise GroupError(
                    f"`{name}` has the same value in every row used, so its slope cannot be "
                    "estimated. Leave it out, or check that it is the right column."
                )

    def _whitening(self, products: Floats) -> tuple[Floats, float]:
        """The inverse Cholesky factor, and the least share of a column that is its own."""
        lengths = np.sqrt(products.diagonal())
        cosines = products / lengths / lengths[:, None]
        factor = _cholesky(cosines)
        if factor is not None:
            return np.linalg.inv(factor) / lengths, min(factor.diagonal().tolist()) ** 2
        sound, last = 1, len(cosines) - 1
        while sound < last:
            middle = (sound + last + 1) // 2
            fails = _cholesky(cosines[:middle, :middle]) is None
            sound, last = (sound, middle - 1) if fails else (middle, last)
        parts = np.abs(np.linalg.solve(cosines[:last, :last], cosines[:last, last]))
        sources = [self.names[index] for index in np.flatnonzero(parts > 1e-5 * parts.max())]
        raise GroupError(
            f"`{self.names[last]}` is collinear with {listed(sources)}, so their effects cannot "
            "be told apart. Leave one of these columns out."
        )


def _cholesky(cosines: Floats) -> Floats | None:
    try:
        factor = np.asarray(np.linalg.cholesky(cosines), dtype=float)
    except np.linalg.LinAlgError:
        return None
    return factor if factor.diagonal().min() ** 2 > _COLLINEAR else None


class LinearFit:
    """`residuals` are multiplied by the roots of the weights. Errors are computed when asked."""

    def __init__(
        self, regressors: Regressors, coefficients: Floats, residuals: Floats, explained: float = 0
    ) -> None:
        self.regressors, self.coefficients, self.residuals = regressors, coefficients, residuals
        self.names = regressors.names
        self.residual_squares = float(residuals @ residuals)
        self.is_exact = self.residual_squares < 1e-22 * explained
        self.residual_df = regressors.rows - len(self.names)

    def __getitem__(self, name: str) -> float:
        return float(self.coefficients[self.names.index(name)])

    @cached_property
    def scores(self) -> Floats:
        return self.regressors.sandwich.scores(self.residuals)

    @cached_property
    def covariance(self) -> Floats:
        to_model = self.regressors.to_model
        return to_model @ self._basis_covariance @ to_model.T

    @cached_property
    def _basis_covariance(self) -> Floats:
        if self.regressors.se == "classical":
            return np.eye(len(self.names)) * (self.residual_squares / self.residual_df)
        return self.scores @ self.scores.T

    def direction(self, weights: Mapping[str, float]) -> Floats:
        """A contrast of the coefficients, in the basis. Times `scores`, each unit's influence."""
        rows = [self.names.index(name) for name in weights]
        return np.array(list(weights.values())) @ self.regressors.to_model.take(rows, axis=0)

    def degrees(self, weights: Mapping[str, float]) -> float:
        if self.regressors.se == "classical" or self.regressors.cluster is None:
            return self.residual_df
        return self.regressors.sandwich.degrees(self.direction(weights))

    def coefficient(self, name: str, confidence: float = 0.95) -> Estimate:
        return self.contrast({name: 1.0}, confidence)

    def contrast(self, weights: Mapping[str, float], confidence: float = 0.95) -> Estimate:
        """The sum of the named coefficients, each times its weight."""
        return self.infer(*self.moments(weights), weights, confidence)

    def moments(self, weights: Mapping[str, float]) -> tuple[float, float]:
        """A contrast's value and variance."""
        direction = self.direction(weights)
        value = sum(weight * self[name] for name, weight in weights.items())
        return value, float(direction @ self._basis_covariance @ direction)

    def infer(
        self, value: float, variance: float, weights: Mapping[str, float], confidence: float
    ) -> Estimate:
        """An estimate that takes its df and its cautions from the contrast `weights`."""
        regressors, df, cautions = self.regressors, self.degrees(weights), []
        clustered = regressors.cluster is not None
        if self.is_exact:
            cautions.append(
                "The model fits every row exactly, so its errors and tests mean little."
            )
        if regressors.se == "classical":
            if clustered:
                cautions.append("Classical errors ignore the clusters, and are likely too small.")
        elif self.is_blind(weights):
            unit = "cluster" if clustered else "row"
            cautions.append(
                f"Part of this estimate rests on a single {unit}, so its robust standard error "
                f"cannot be estimated validly. More {unit}s of that kind are needed."
            )
            variance = np.nan if regressors.se in ("hc2", "hc3") else variance
        elif clustered and regressors.se in ("hc0", "hc1") and df + 1 < _FEW_CLUSTERS:
            cautions.append("With few clusters these errors run small; `se = hc2` allows for it.")
        return cautioned(inferred(value, math.sqrt(max(variance, 0)), confidence, df), *cautions)

    def is_blind(self, weights: Mapping[str, float]) -> bool:
        """Whether a contrast draws on a row or cluster that the model fits exactly."""
        blind = self.regressors.sandwich.blind
        if not len(blind):
            return False
        direction = self.direction(weights)
        return bool(np.square(blind @ direction).sum() > 1e-9 * (direction @ direction))

    def f_test(self, names: Sequence[str], *, classical: bool = False) -> Estimate:
        """Wald's F that these coefficients are all zero; `df` is that of the denominator."""
        places = [self.names.index(name) for name in names]
        directions, values = self.regressors.to_model[places], self.coefficients[places]
        lengths = np.linalg.norm(directions, axis=1)
        directions, values = directions / lengths[:, None], values / lengths
        df: float = self.residual_df
        if classical:
            covariance = directions @ directions.T * (self.residual_squares / df)
        else:
            covariance = directions @ self._basis_covariance @ directions.T
            df = min(self.degrees({name: 1.0}) for name in names)
        roots, vectors = np.linalg.eigh(covariance)
        if roots[0] <= ROUNDING * roots[-1]:
            statistic = np.nan if roots[-1] > 0 else np.inf
        else:
            statistic = np.square(values @ vectors) @ (1 / roots) / len(names)
        return figure(statistic, special.fdtrc(len(names), df, statistic), df)


def least_squares(
    outcome: Floats,
    columns: Columns,
    *,
    se: Errors = "hc2",
    weights: Floats | None = None,
    cluster: NDArray[Any] | None = None,
    intercept: bool = True,
) -> LinearFit:
    """The regression of one outcome; see `Regressors`."""
    regressors = Regressors(columns, se=se, weights=weights, cluster=cluster, intercept=intercept)
    return regressors.fit(outcome)
