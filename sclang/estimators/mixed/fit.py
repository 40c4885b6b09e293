"""The engine's front door: a fit, in the model's own columns and the outcome's own units."""

from functools import cached_property

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.mixed.algebra import (
    blocks,
    joined,
    quietly,
    sandwich,
    symmetric_units,
    triangle,
)
from sclang.estimators.mixed.design import Design
from sclang.estimators.mixed.identification import SINGULAR, diagnose, inverse_information
from sclang.estimators.mixed.information import Solution, solve
from sclang.estimators.mixed.maximum import ZERO, maximise
from sclang.estimators.mixed.model import Boundary, Information, MixedModel
from sclang.estimators.mixed.screening import screen


class MixedFit:
    """The REML fit of one model to each column of `outcomes`. Failed members hold NaN.

    Only the search runs at once; the rest is computed when first asked for. Variance parameters
    are ordered: the (baseline) error variance; the treated one, if by phase; the correlation at
    lag one, if any; then each level's lower triangle by columns, from the innermost level out.
    """

    @quietly
    def __init__(self, model: MixedModel, outcomes: Floats) -> None:
        self._design = design = Design(model)
        self._members = outcomes.shape[1]
        self._screened = joined(
            [screen(design, outcomes, part) for part in blocks(self._members, design.numbers_each)]
        )
        self._maximum = maximise(design, self._screened)
        self._errors, self._factors = self._maximum.point

    @cached_property
    @quietly
    def peak(self) -> Floats:
        """The highest restricted log likelihood found, even where the fit then fails its checks."""
        design = self._design
        spare = design.rows - design.fixed_size
        rescaling = spare * np.log(self._screened.scale)
        rescaling -= np.log(np.einsum("iim->im", design.fixed.to_model)).sum(axis=0)
        return -(self._maximum.deviance + spare * (1 + np.log(2 * np.pi))) / 2 - rescaling

    @cached_property
    @quietly
    def failure(self) -> Integers:
        """A `Failure` for each member."""
        screened = self._screened
        late = diagnose(self._design, screened.residuals, self._maximum, self._expected_inverse[1])
        return np.where(screened.failure, screened.failure, late)

    @property
    def log_likelihood(self) -> Floats:
        return self.peak * self._valid

    @cached_property
    def boundaries(self) -> tuple[Boundary, ...]:
        """For each random level, outermost first."""
        fitted = self.failure == 0
        found = []
        for factor in reversed(self._factors):
            varies = factor.any(axis=(0, 1))
            singular = np.abs(factor.diagonal()).min(axis=1) < ZERO
            found.append(Boundary(fitted & ~varies, fitted & varies & singular))
        return tuple(found)

    @cached_property
    @quietly
    def coefficients(self) -> Floats:
        screened = self._screened
        orthogonal = screened.least_squares + screened.scale * self._solution.coefficients
        return np.einsum("ijm,jm->im", self._design.fixed.to_model, orthogonal * self._valid)

    @cached_property
    @quietly
    def coefficient_covariance(self) -> Floats:
        """(3.30)"""
        relative = sandwich(self._design.fixed.to_model, self._solution.coefficient_covariance)
        return relative * self._error_variance

    @cached_property
    @quietly
    def random_effects(self) -> tuple[Floats, ...]:
        """Predictions as (column, unit, member) for each level, outermost first."""
        scale = self._screened.scale * self._valid
        pairs = zip(self._design.stages, self._solution.random_effects, strict=True)
        return tuple(
            np.einsum("ijm,jum->ium", stage.to_model, effects * scale) for stage, effects in pairs
        )[::-1]

    @cached_property
    @quietly
    def parameters(self) -> Floats:
        errors = self._design.errors
        relative = [np.ones((1, self._members)), self._errors.copy()]
        relative[1][: errors.by_phase] = 0  # The Jacobian's first column carries the ratio.
        for factor in self._factors:
            relative.append(np.einsum("ikm,jkm->ijm", factor, factor)[triangle(len(factor))])
        return np.einsum("abm,bm->am", self._jacobian, np.concatenate(relative))

    @quietly
    def parameter_covariance(self, information: Information) -> Floats:
        """The inverse information; NaN for members whose average information is singular."""
        if information == "expected":
            return self._expected_covariance
        average = self._solution.average
        inverse, pivot = inverse_information(average, average.diagonal().T)
        return sandwich(self._jacobian, np.where(pivot > SINGULAR, inverse, np.nan))

    @cached_property
    @quietly
    def parameter_bias(self) -> Floats:
        """The bias (A.2) of the baseline error variance and the levels' covariances; else zero."""
        size = self._design.errors.size
        shapes, bends = slice(1, 1 + size), np.arange(1 + size, 1 + size + size * size)
        extended = np.delete(self._solve(curved=True).expected, bends, axis=0)
        inverse = self._expected_inverse[0]
        weights = inverse[shapes, shapes].reshape(size * size, self._members)
        curvature = np.einsum("ubm,bm->um", extended[:, bends], weights)
        # The mixed derivative by the error variance and a parameter is that parameter's own.
        curvature += 2 * np.einsum("usm,sm->um", extended[:, shapes], inverse[0, shapes])
        bias = -np.einsum("uvm,vm->um", inverse, curvature) / 2
        bias = np.einsum("abm,bm->am", self._jacobian, bias)
        bias[shapes] = 0
        return bias

    @quietly
    def _solve(self, curved: bool) -> Solution:
        design = self._design
        return solve(design, design.columns, self._screened.residuals, self._maximum.point, curved)

    @cached_property
    def _solution(self) -> Solution:
        return self._solve(curved=False)

    @cached_property
    @quietly
    def _expected_inverse(self) -> tuple[Floats, Floats]:
        solution = self._solution
        return inverse_information(solution.expected, solution.unrestricted)

    @cached_property
    def _expected_covariance(self) -> Floats:
        return sandwich(self._jacobian, self._expected_inverse[0])

    @cached_property
    def _valid(self) -> Floats:
        return np.where(self.failure, np.nan, 1.0)

    @cached_property
    def _error_variance(self) -> Floats:
        return self._solution.error_variance * self._screened.scale**2 * self._valid

    @cached_property
    def _jacobian(self) -> Floats:
        """The reported parameters by those of the solution, as in (3.35)."""
        errors, size = self._design.errors, len(self._solution.expected)
        jacobian = np.zeros((size, size, self._members))
        jacobian[0, 0] = 1
        if errors.by_phase:
            jacobian[1, 0], jacobian[1, 1] = self._errors[0], 1
        done = 1 + errors.size
        for stage in self._design.stages:
            rows, columns = triangle(stage.size)
            block = slice(done, done + len(rows))
            jacobian[block, block] = np.einsum(
                "aim,bij,ajm->abm",
                stage.to_model[rows],
                symmetric_units(stage.size),
                stage.to_model[columns],
            )
            done = block.stop
        jacobian *= self._error_variance
        if errors.correlated:
            jacobian[errors.size, errors.size] = 1
        return jacobian
