"""The engine's front door: a fit, in the model's own columns and the outcome's own units."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed.algebra import (
    blocks,
    invert,
    sandwich,
    select,
    symmetric_units,
    triangle,
)
from sclang.estimators.mixed.design import Design
from sclang.estimators.mixed.deviance import Deviance
from sclang.estimators.mixed.information import Solution, solve
from sclang.estimators.mixed.model import Boundary, Failure, Information, MixedModel
from sclang.estimators.mixed.newton import Minimum
from sclang.estimators.mixed.screening import Screened, screen
from sclang.estimators.mixed.search import search

# Numbers held for the members that are searched together, so that slow ones share iterations.
_SEARCHED = 2**21
# A random effect whose SD is below this share of the error SD is on the boundary.
_ZERO = 1e-3
# A variance is not identified if the others leave it less than this share of its information.
_SINGULAR = 1e-8

Parts = TypeVar("Parts", bound=tuple[Any, ...])

# Degenerate members turn to NaN as they go, and `failure` says why.
quietly = np.errstate(all="ignore")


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
        self._row_numbers = design.present.size * (len(design.columns) + 1)
        self._screened: Screened = _joined(
            [screen(design, outcomes, block) for block in blocks(self._members, self._row_numbers)]
        )
        self._held: Floats | None = None
        if model.uncorrelated is not None and design.errors.correlated:
            self._held = np.zeros((design.errors.size, self._members))
            self._held[-1] = model.uncorrelated
        self._minimum = self._search()
        point = self._minimum.point
        self._errors = design.errors.constrain(point[: design.errors.size])
        if self._held is not None:
            self._errors *= 1 - self._held
        self._factors = _factors(design, np.sinh(point[design.errors.size :]))

    @cached_property
    @quietly
    def peak(self) -> Floats:
        """The highest restricted log likelihood found, even where the fit then fails its checks."""
        design = self._design
        spare = design.rows - design.fixed_size
        rescaling = spare * np.log(self._screened.scale)
        rescaling -= np.log(np.einsum("iim->im", design.fixed.to_model)).sum(axis=0)
        return -(self._minimum.value + spare * (1 + np.log(2 * np.pi))) / 2 - rescaling

    @cached_property
    def failure(self) -> Integers:
        """A `Failure` for each member."""
        screened = self._screened.failure
        late = np.where(self._minimum.confirmed, 0, int(Failure.UNCONFIRMED))
        late[~self._expected_inverse[1]] = Failure.UNIDENTIFIED
        return np.where(screened, screened, late)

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
            singular = np.abs(factor.diagonal()).min(axis=1) < _ZERO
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
        inverse, regular = self._inverse(average, np.einsum("aam->am", average))
        return sandwich(self._jacobian, np.where(regular, inverse, np.nan))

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

    def _search(self) -> Minimum:
        design, screened = self._design, self._screened
        size = design.errors.size + sum(len(triangle(stage.size)[0]) for stage in design.stages)
        found = Minimum(
            np.full((size, self._members), np.nan),
            np.full(self._members, np.nan),
            np.zeros(self._members, dtype=bool),
        )
        usable = (screened.failure == 0).nonzero()[0]
        width = len(design.columns) + 1
        each = (
            design.errors.sets
            * width
            * max(design.present.size // 2, width * design.present.shape[1])
        )
        for block in blocks(len(usable), each, _SEARCHED):
            members = usable[block]
            columns, residuals = (
                select(design.columns, members),
                select(screened.residuals, members),
            )
            held = None if self._held is None else select(self._held, members)
            deviance = Deviance.of(design, columns, residuals, held)
            minimum = search(deviance, screened.within_share[members])
            found.point[:, members], found.value[members], found.confirmed[members] = minimum
        return found

    @quietly
    def _solve(self, curved: bool) -> Solution:
        residuals = self._screened.residuals
        return _joined(
            [
                solve(self._design, residuals, self._errors, self._factors, block, curved)
                for block in blocks(self._members, self._row_numbers)
            ]
        )

    def _inverse(self, information: Floats, reference: Floats) -> tuple[Floats, Mask]:
        """The inverse, and whether every pivot is a fair share of its `reference`."""
        scale = 1 / np.sqrt(reference)
        correlation = self._design.errors.size
        if self._held is not None:
            scale[correlation, self._held[-1] > 0] = 0
        scale = scale[:, None] * scale
        scaled = information * scale
        if self._held is not None:
            scaled[correlation, correlation] += self._held[-1]
        inverse, pivots = invert(scaled)
        return inverse * scale, pivots.min(axis=0) > _SINGULAR

    @cached_property
    def _solution(self) -> Solution:
        return self._solve(curved=False)

    @cached_property
    @quietly
    def _expected_inverse(self) -> tuple[Floats, Mask]:
        return self._inverse(self._solution.expected, self._solution.unrestricted)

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


def _factors(design: Design, entries: Floats) -> list[Floats]:
    """Each stage's Cholesky factor. Columns that are zero but for the last step are made so."""
    factors = []
    for stage in design.stages:
        rows, columns = triangle(stage.size)
        factor = np.zeros((stage.size, stage.size, entries.shape[1]))
        factor[rows, columns], entries = entries[: len(rows)], entries[len(rows) :]
        factors.append(factor * (np.abs(factor).max(axis=0) >= _ZERO))
    return factors


def _joined(parts: Sequence[Parts]) -> Parts:
    """Tuples of arrays for blocks of members, as one such tuple for the whole batch."""
    if len(parts) == 1:
        return parts[0]
    fields = [
        _joined(field) if isinstance(field[0], tuple) else np.concatenate(field, axis=-1)
        for field in zip(*parts, strict=True)
    ]
    return cast(Parts, getattr(parts[0], "_make", tuple)(fields))
