"""The restricted likelihood of crossed variance components, and its derivatives.

Ratings that share every term enter only through their mean and sum of squares, so after one pass
nothing depends on the number of rows.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.reliability.cells import cross, levels, outer_levels
from sclang.estimators.reliability.equations import Equations, Layout

# Stands for a variance of zero, in units of the outcome's variance.
_ZERO = 1e-30


class Summary(NamedTuple):
    """An outcome's cell means, and its sum of squares within cells."""

    means: Floats
    within: float


class Point(NamedTuple):
    """The deviance at some variances. Its gradient is `traces - squares`.

    With K a term's covariance pattern, `traces` is tr(PK), `squares` is y'PKPy, and `curvature`
    is y'PKPLPy, twice the average information (Gilmour, Thompson and Cullis 1995).
    """

    variances: Floats
    deviance: float
    traces: Floats
    squares: Floats
    curvature: Floats
    mean: float
    mean_variance: float


class Likelihood:
    """For the level of each row in each random term, and in the fixed means.

    Variances are in the order of the terms, with the residual last.
    """

    def __init__(self, terms: Sequence[Integers], means: Integers) -> None:
        self._cell = reduce(cross, terms, means)
        self._sizes = np.bincount(self._cell)
        self._terms = [outer_levels(self._cell, codes) for codes in terms]
        self._mean_count = levels(means)
        self.rows, self.size = len(means), len(terms) + 1
        self.cells = len(self._sizes)
        self.df = self.rows - self._mean_count
        # A term with a level for each cell only adds to the variance of the cell means.
        self._own = [i for i, codes in enumerate(terms) if levels(codes) == self.cells]
        self._shared = [i for i in range(len(terms)) if i not in self._own]
        shared = [self._terms[i] for i in self._shared]
        self._layout = Layout(shared, outer_levels(self._cell, means))

    def summarise(self, outcome: Floats) -> Summary:
        means = np.bincount(self._cell, outcome) / self._sizes
        return Summary(means, float(((outcome - means[self._cell]) ** 2).sum()))

    def at(self, variances: Floats, data: Summary) -> Point:
        residual, within_df = variances[-1], self.rows - self.cells
        shared = np.maximum(variances[self._shared], _ZERO)
        weights = 1 / (variances[self._own].sum() + residual / self._sizes)
        equations = Equations(self._layout, shared, weights)
        projected, effects = (part[:, 0] for part in equations.project(data.means[:, None]))
        patterns = np.column_stack(
            [
                *(np.bincount(codes, projected)[codes] for codes in self._terms),
                projected / self._sizes,
            ]
        )
        squares = projected @ patterns
        squares[-1] += data.within / residual**2
        curvature = patterns.T @ equations.project(patterns)[0]
        curvature[-1, -1] += data.within / residual**3
        traces = np.zeros(self.size)
        traces[self._shared + self._own] = equations.traces(of_cells=bool(self._own))
        traces[-1] = (self.df - traces @ variances) / residual  # since tr(PV) = df
        deviance = (
            squares @ variances  # y'Py, as a sum of squares
            + equations.log_determinant
            + self._layout.levels @ np.log(shared)
            + np.log(self._sizes / weights).sum()
            + within_df * np.log(residual)
            + self.df * np.log(2 * np.pi)
        )
        last = slice(-self._mean_count, None)
        mean, mean_variance = effects[last].mean(), equations.dense_inverse[last, last].mean()
        return Point(variances, deviance, traces, squares, curvature, mean, mean_variance)
