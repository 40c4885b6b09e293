"""The objective: (3.31) with the fixed effects and the scale profiled out."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.mixed.algebra import blocks, select
from sclang.estimators.mixed.design import Design, cross_products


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
    def of(cls, design: Design, columns: Floats, residuals: Floats) -> "Deviance":
        errors, random = design.errors, design.random_size
        products = cross_products(errors.contrasts(columns), errors.contrasts(residuals))
        return cls(design, products[:, :random], products[:, random:, random:].sum(axis=3))

    def only(self, members: slice | Integers) -> "Deviance":
        return Deviance(self.design, select(self.by_series, members), select(self.overall, members))

    def at(self, points: Floats) -> Floats:
        """The deviance at (parameter, point, member)."""
        size = self.design.errors.size
        return self.crossed(points[:size], points[size:])

    def crossed(self, errors: Floats, factors: Floats) -> Floats:
        """The same for the two parts of points, which are broadcast against each other."""
        shape = np.broadcast(errors[:1].sum(0), factors[:1].sum(0), self.overall[0, 0, 0]).shape
        values = np.empty(shape)
        each = values[..., 0].size * (self.by_series[0, ..., 0].size + len(self.overall))
        for block in blocks(shape[-1], each):
            values[..., block] = self.only(block)._evaluate(
                select(errors, block), np.sinh(select(factors, block))
            )
        return values

    def _evaluate(self, errors: Floats, factors: Floats) -> Floats:
        design = self.design
        weights, log_determinant = design.errors.weights(design.errors.constrain(errors))
        rows = np.einsum("bijum,b...m->iju...m", self.by_series, weights)
        overall = np.einsum("bijm,b...m->ij...m", self.overall, weights)
        kept = len(overall)
        for stage in design.stages:
            rows = stage.gather(rows, 2)
            # Each column of the factor adds a matrix of rank one to a unit's covariance.
            for size in range(stage.size, 0, -1):
                loading, factors = factors[:size], factors[size:]
                loaded = np.einsum("i...,iju...->ju...", loading, rows[:size])
                pivot = np.einsum("i...,iu...->u...", loading, loaded[:size]) + 1
                log_determinant = log_determinant + np.log(pivot).sum(axis=0)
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
