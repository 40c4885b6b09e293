"""A slow oracle: the dissertation's formulas on the covariance matrix of all the rows.

It takes the engine's `MixedModel`, and variance parameters in the engine's order.
"""

from itertools import product

import numpy as np
from scipy import linalg, optimize


class DenseReml:
    def __init__(self, model, outcome):
        self.model, self.outcome, self.fixed = model, outcome, model.fixed[..., 0]
        self.lags = np.abs(np.subtract.outer(model.time, model.time)).round().astype(int)
        self.same_series = np.equal.outer(model.series, model.series)
        self.levels = [
            (np.equal.outer(level.units, level.units), level.columns[..., 0])
            for level in reversed(model.random)
        ]
        self.correlated = model.errors != "independent"
        self.error_count = 1 + model.by_phase + self.correlated

    def level_covariances(self, parameters):
        """Innermost level first."""
        rest = parameters[self.error_count :]
        for _, columns in self.levels:
            matrix = np.zeros((columns.shape[1],) * 2, dtype=rest.dtype)
            upper = np.triu_indices(len(matrix))
            matrix[upper] = matrix.T[upper] = rest[: len(upper[0])]
            rest = rest[len(upper[0]) :]
            yield matrix

    def covariance(self, parameters):
        """(3.25)"""
        model, value = self.model, parameters[self.error_count - 1]
        by_lag = np.zeros(self.lags.max() + 2, dtype=parameters.dtype)
        by_lag[0] = 1
        if model.errors == "ar1":
            by_lag[1:] = np.cumprod(np.full(len(by_lag) - 1, value))
        elif model.errors == "ma1":
            by_lag[1] = value
        deviation = np.sqrt(parameters[(model.treated & model.by_phase).astype(int)])
        total = np.outer(deviation, deviation) * by_lag[self.lags] * self.same_series
        matrices = self.level_covariances(parameters)
        for (same, columns), matrix in zip(self.levels, matrices, strict=True):
            total = total + same * (columns @ matrix @ columns.T)
        return total

    def log_likelihood(self, parameters):
        """(3.31)"""
        root = np.linalg.cholesky(self.covariance(parameters))
        columns = np.column_stack([self.fixed, self.outcome])
        whitened = linalg.solve_triangular(root, columns, lower=True, check_finite=False)
        *pivots, residual = np.abs(np.diag(np.linalg.qr(whitened, mode="r")))
        constant = (len(self.outcome) - len(pivots)) * np.log(2 * np.pi)
        return -np.log(np.diag(root)).sum() - np.log(pivots).sum() - (residual**2 + constant) / 2

    def solve(self, parameters):
        """Everything else that the engine reports, at the given parameters."""
        precision = np.linalg.inv(self.covariance(parameters))
        weighted = precision @ self.fixed
        covariance = np.linalg.inv(self.fixed.T @ weighted)
        projection = precision - weighted @ covariance @ weighted.T
        residual = projection @ self.outcome
        slopes = self._slopes(parameters)
        pulled, pushed = projection @ slopes, slopes @ residual
        expected = np.linalg.inv(np.einsum("sij,tji->st", pulled, pulled) / 2)
        bend = 0
        for step, weights in zip(np.diag(1e-6 * np.abs(parameters)), expected, strict=True):
            if step.any():
                change = self._slopes(parameters + step) - self._slopes(parameters - step)
                bend = bend + np.tensordot(weights, change, 1) / (2 * step.sum())
        return {
            "coefficients": covariance @ weighted.T @ self.outcome,
            "coefficient_covariance": covariance,
            "expected": expected,
            "average": np.linalg.inv(pushed @ projection @ pushed.T / 2),
            "bias": -expected @ np.einsum("uij,ji->u", pulled, projection @ bend) / 4,  # (A.2)
            "random_effects": self._random_effects(parameters, residual),
        }

    def best_log_likelihood(self, starts, generator):
        """The best of several quasi-Newton searches from scattered points."""
        size = self.error_count + sum(len(np.triu_indices(z.shape[1])[0]) for _, z in self.levels)
        best = -np.inf
        for correlation in np.linspace(-0.8, 2.2, starts):
            start = generator.normal(size=size)
            start[self.error_count - 1] = correlation if self.correlated else 0
            bounds = [(-7, 7)] * self.error_count + [(-300, 300)] * (size - self.error_count)
            found = optimize.minimize(
                lambda free: -self.log_likelihood(self._constrain(free)), start, bounds=bounds
            )
            best = max(best, -found.fun)
        return best

    def _constrain(self, free):
        variances = 1 + self.model.by_phase
        parameters = [*np.exp(free[:variances]) * self.outcome.var()]
        if self.correlated:
            value = free[variances]
            parameters.append(np.tanh(value) if self.model.errors == "ar1" else np.sin(value) / 2)
        for (_, columns), matrix in zip(self.levels, self.level_covariances(free), strict=True):
            spread = np.sqrt((columns**2).mean(axis=0))
            factor = np.tril(matrix) * self.outcome.std() / spread[:, None]
            parameters.extend((factor @ factor.T)[np.triu_indices(len(factor))])
        return np.array(parameters)

    def _slopes(self, parameters):
        """By the complex step, which is exact to rounding."""
        steps = 1e-30j * np.eye(len(parameters))
        return np.array([self.covariance(parameters + step).imag * 1e30 for step in steps])

    def _random_effects(self, parameters, residual):
        effects = []
        matrices = list(self.level_covariances(parameters))[::-1]
        for level, matrix in zip(self.model.random, matrices, strict=True):
            sums = np.zeros((len(matrix), level.units.max() + 1))
            for column, unit in product(*map(range, sums.shape)):
                sums[column, unit] = (level.columns[:, column, 0] * residual)[
                    level.units == unit
                ].sum()
            effects.append(matrix @ sums)
        return effects
