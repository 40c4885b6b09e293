"""Estimates latent serial dependence by the Gaussian pseudo-likelihood (6.20), at a fixed mean.

The search runs over unconstrained coordinates (members x coordinates) in which every boundary is
an ordinary point: the root of each dispersion and of the latent variance, relative to the value
at which it alone would explain the residuals, and the arcsine of the autocorrelation.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed import algebra
from sclang.estimators.mixed.newton import minimise
from sclang.estimators.trends.family import Family, Fitted
from sclang.estimators.trends.latent_covariance import BLOCK_ROWS, Block, LatentCovariance

LARGEST_AUTOCORRELATION = 0.99
_LARGEST_VARIANCE = 25.0
# c squared in (6.15)
_ATTENUATION = (16 * np.sqrt(3) / (15 * np.pi)) ** 2
_START_SHARES = (0.3, 0.65, 0.95)
_START_AUTOCORRELATIONS = ((-0.97, -0.85), (-0.6, -0.3), (0.2, 0.45), (0.7, 0.9))
# A fit stopped by the limit of -0.99 is no root of (6.20). It reads chance differences between odd
# and even occasions as dependence and shrinks the standard error, so it must win at the 5% level.
_ALTERNATION_HANDICAP = 3.84
_TIE = 1e-6
_ROUNDING_PER_ROW = 1e-14


@dataclass(frozen=True)
class PseudoLikelihood:
    """Covariances here are those of the Pearson residuals. Arrays are members x rows."""

    blocks: list[Block]
    groups: Mask
    exponential: bool
    predictor: Floats
    deviation: Floats
    """The root of the variance function."""
    pearson: Floats
    dispersion_units: Floats
    variance_unit: Floats

    @classmethod
    def around(
        cls, blocks: list[Block], groups: Mask, family: Family, predictor: Floats, fitted: Fitted
    ) -> PseudoLikelihood:
        squares, deviation = fitted.squared_pearson, np.sqrt(fitted.variance)
        dispersions = groups @ squares / groups.sum(axis=1, keepdims=True)
        variance = np.log1p(squares.sum(axis=0) / fitted.weight.sum(axis=0))
        pearson = fitted.residual / deviation
        exponential = family.link == "log"
        return cls(
            blocks,
            groups,
            exponential,
            predictor.T,
            deviation.T,
            pearson.T,
            dispersions.T,
            variance,
        )

    def parameters(self, members: Integers, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The dispersions, the latent variance and the autocorrelation at these coordinates."""
        return (
            self.dispersion_units[members] * points[:, :-2] ** 2,
            np.minimum(self.variance_unit[members] * points[:, -2] ** 2, _LARGEST_VARIANCE),
            LARGEST_AUTOCORRELATION * np.sin(points[:, -1]),
        )

    def covariance(self, members: Integers, points: Floats) -> LatentCovariance:
        dispersions, variance, autocorrelation = self.parameters(members, points)
        if self.exponential:
            slopes = np.exp(self.predictor[members])
        else:
            conditional = self.predictor[members] * np.sqrt(1 + _ATTENUATION * variance)[:, None]
            slopes = 0.5 / (1 + np.cosh(conditional))
        loadings, noise = slopes / self.deviation[members], dispersions @ self.groups
        return LatentCovariance(
            self.blocks, self.exponential, loadings, noise, variance, autocorrelation
        )

    def misfit(self, members: Integers, trials: Floats) -> Floats:
        """Minus twice the log pseudo-likelihood at each trial (members x trials x coordinates)."""
        owners, points = np.repeat(members, trials.shape[1]), trials.reshape(-1, trials.shape[2])
        values = np.empty(len(owners))
        rows = self.pearson.shape[1]
        for part in algebra.blocks(len(owners), min(rows, BLOCK_ROWS) ** 2 + rows):
            covariance = self.covariance(owners[part], points[part])
            whitened, log_determinant = covariance.whiten(self.pearson[owners[part], :, None])
            values[part] = log_determinant + (whitened**2).sum(axis=(1, 2))
        return np.where(np.isnan(values), np.inf, values).reshape(trials.shape[:2])

    def search(self, members: Integers) -> tuple[Floats, Mask]:
        """The best of independence and of one descent from each band of autocorrelations."""
        grid = self._starts()
        bands, per_band, size = grid.shape
        trials = np.broadcast_to(grid.reshape(-1, size), (len(members), bands * per_band, size))
        chosen = self.misfit(members, trials).reshape(-1, bands, per_band).argmin(axis=2)
        starts = grid[np.arange(bands), chosen].reshape(-1, size)
        points, minima, converged = self.descend(np.repeat(members, bands), starts)
        minima += _ALTERNATION_HANDICAP * (np.sin(points[:, -1]) < -1 + 1e-5)
        best = bands * np.arange(len(members)) + minima.reshape(-1, bands).argmin(axis=1)
        independence = np.ones((len(members), size))
        independence[:, -2:] = 0
        needless = self.misfit(members, independence[:, None])[:, 0] < minima[best] + _TIE
        return np.where(needless[:, None], independence, points[best]), converged[best] | needless

    def descend(self, members: Integers, starts: Floats) -> tuple[Floats, Floats, Mask]:
        # The minimiser is declared for a mixed model's deviance, but needs only `at` and `only`.
        objective: Any = _Objective(self, members)
        noise = np.full(len(members), _ROUNDING_PER_ROW * self.pearson.shape[1])
        points, minima, confirmed = minimise(objective, starts.T.copy(), noise)
        return points.T, minima, confirmed

    def _starts(self) -> Floats:
        """Bands x starts x coordinates, each start giving a share of the variance to the latent."""
        angles = np.arcsin(np.array(_START_AUTOCORRELATIONS) / LARGEST_AUTOCORRELATION)
        angle, share = np.broadcast_arrays(angles[..., None], _START_SHARES)
        coordinates = [*[np.sqrt(1 - share)] * len(self.groups), np.sqrt(share), angle]
        return np.stack(coordinates, axis=-1).reshape(len(angles), -1, len(coordinates))


class _Objective(NamedTuple):
    """The misfit of some members, with the batch axis last."""

    likelihood: PseudoLikelihood
    members: Integers

    def at(self, points: Floats) -> Floats:
        return self.likelihood.misfit(self.members, points.T).T

    def only(self, chosen: Integers) -> _Objective:
        return _Objective(self.likelihood, self.members[chosen])
