"""The objective: (3.31) with the fixed effects and the scale profiled out."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.mixed.algebra import blocks, dot, select
from sclang.estimators.mixed.design import Design, cross_products

_WORTH_SHARING = 32  # members


class Deviance(NamedTuple):
    """Cross-products for each set of error contrasts. No evaluation looks at the rows again.

    A point of the search holds the errors' free parameters, and then the inverse hyperbolic sine
    of each stage's Cholesky factor (relative to the error SD), column by column. Nothing is
    constrained, so a singular covariance is an ordinary point.
    """

    design: Design
    # (set, random column, any column, series, member)
    by_series: Floats
    # (set, fixed column or outcome, the same, member)
    overall: Floats

    @classmethod
    def of(cls, design: Design, columns: Floats, residuals: Floats) -> Deviance:
        errors, random = design.errors, design.random_size
        products = cross_products(errors.contrasts(columns), errors.contrasts(residuals))
        return cls(design, products[:, :random], products[:, random:, random:].sum(axis=3))

    def only(self, members: slice | Integers) -> Deviance:
        by_series, overall = select(self.by_series, members), select(self.overall, members)
        return Deviance(self.design, by_series, overall)

    def at(self, points: Floats) -> Floats:
        """The deviance at (parameter, point, member)."""
        size = self.design.errors.size
        errors, owners = points[:size], None
        if len(points) > size + 2 and points.shape[-1] >= _WORTH_SHARING:
            # A stencil moves every member alike, and most of its points leave the errors alone.
            same = (errors[:, :, None, 0] == errors[:, None, :, 0]).all(axis=0)
            distinct, shared = np.unique(same.argmax(axis=0), return_inverse=True)
            if np.array_equal(errors[:, distinct[shared]], errors):
                errors, owners = errors[:, distinct], shared
        return self._in_blocks(errors, points[size:], points.shape[1], owners)

    def crossed(self, errors: Floats, factors: Floats) -> Floats:
        """The deviance at every combination of two lists of part points that members share."""
        count = errors.shape[1] * factors.shape[1]
        values = self._in_blocks(errors[:, :, None, None], factors[:, None, :, None], count)
        return values.reshape(-1, values.shape[-1])

    def _in_blocks(
        self, errors: Floats, factors: Floats, points: int, owners: Integers | None = None
    ) -> Floats:
        members = self.overall.shape[-1]
        parts = blocks(members, points * (self.by_series[0].size // members + len(self.overall)))
        if len(parts) == 1:
            return self._evaluate(errors, factors, owners)
        values = [
            self.only(part)._evaluate(select(errors, part), select(factors, part), owners)
            for part in parts
        ]
        return np.concatenate(values, axis=-1)

    def _evaluate(self, errors: Floats, free_factors: Floats, owners: Integers | None) -> Floats:
        factors = np.sinh(free_factors)
        design = self.design
        weights, log_determinant = design.errors.weights(design.errors.constrain(errors))
        rows = np.einsum("bijum,b...m->iju...m", self.by_series, weights)
        overall = np.einsum("bijm,b...m->ij...m", self.overall, weights)
        if owners is not None:
            rows, overall, log_determinant = (
                own.take(owners, axis=-2) for own in (rows, overall, log_determinant)
            )
        kept = len(overall)
        for stage in design.stages:
            rows = stage.gather(rows, 2)
            # Each column of the factor adds a matrix of rank one to a unit's covariance.
            for size in range(stage.size, 0, -1):
                loading, factors = factors[:size], factors[size:]
                loaded = dot(loading, rows[:size])
                pivot = dot(loading, loaded[:size]) + 1
                log_determinant = log_determinant + np.add.reduce(np.log(pivot))
                loaded = loaded[1:]
                gain = loaded / pivot
                overall = overall - np.einsum("iu...,ju...->ij...", gain[-kept:], loaded[-kept:])
                if len(rows) > 1:
                    rows = rows[1:, 1:] - gain[: len(rows) - 1, None] * loaded
        determinant = 1.0
        for _ in range(design.fixed_size):
            pivot, row = overall[0, 0], overall[0, 1:]
            determinant = determinant * pivot
            overall = overall[1:, 1:] - row[:, None] * (row / pivot)
        spare = design.rows - design.fixed_size
        return log_determinant + np.log(determinant) + spare * np.log(overall[0, 0] / spare)
