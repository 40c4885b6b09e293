"""The covariance of outcomes driven by a latent AR(1) process: (6.14) and (6.16).

Both are a diagonal plus a sum of AR(1) covariances: one under the logit link, and one for each
term of the exponential series under the log link. So all that earlier observations say about later
ones passes through a short state, and a series is handled in dense blocks, in linear time.
The batch axis comes first here, as LAPACK needs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers

BLOCK_ROWS = 48
# Keeps a block positive definite in floating point when the dispersion is zero.
_JITTER = 1e-10


class Block(NamedTuple):
    """Consecutive observations, with their distances in time."""

    rows: slice
    lags: Integers
    lag_index: Integers
    """Rows x rows: where in `lags` the distance between each pair is."""
    since_previous: Integers
    """Time since the end of the previous block."""


def on_whole_steps(time: Floats) -> bool:
    """Whether every lag is a whole power, as a negative autocorrelation needs."""
    gaps = np.diff(time)
    return bool((np.abs(gaps - np.rint(gaps)) < 1e-6).all() and (gaps > 0.5).all())


def split(time: Floats) -> list[Block]:
    """Distances are in the series' common step, the unit of the autocorrelation."""
    steps = np.rint(time - time[0]).astype(np.intp)
    steps //= np.gcd.reduce(steps)
    blocks = []
    for first in range(0, len(steps), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        distances = np.abs(steps[rows, None] - steps[rows])
        lags, index = np.unique(distances, return_inverse=True)
        since_previous = steps[rows] - steps[max(first - 1, 0)]
        blocks.append(Block(rows, lags, index.reshape(distances.shape), since_previous))
    return blocks


class _Coupling(NamedTuple):
    """Covariances with the state before a block and at its end (batch x rows x state)."""

    before: Floats
    after: Floats
    persistence: Floats


@dataclass(frozen=True)
class LatentCovariance:
    """Cov(j, k) = loading_j loading_k f(variance x autocorrelation^lag) + noise_j [j = k].

    f is exp(x) - 1 if `exponential`, and otherwise x.
    """

    blocks: list[Block]
    exponential: bool
    loadings: Floats
    noise: Floats
    variance: Floats
    autocorrelation: Floats

    def whiten(self, columns: Floats) -> tuple[Floats, Floats]:
        """Decorrelates `columns` (batch x rows x any); also gives the log determinant."""
        whitened, log_determinant = np.empty_like(columns), np.zeros(len(columns))
        width, size = columns.shape[-1], self._state_size()
        state = np.zeros((len(columns), size, width))
        explained = np.zeros((len(columns), size, size))
        for rows, within, coupling in self._pieces(size):
            innovations = columns[:, rows]
            if coupling:
                shared = coupling.before @ explained
                within -= shared @ coupling.before.mT
                news = coupling.after - shared * coupling.persistence.mT
                innovations = np.concatenate([innovations - coupling.before @ state, news], axis=-1)
            solved, diagonal = _solve_cholesky(within, innovations)
            whitened[:, rows] = solved[..., :width]
            log_determinant += 2 * np.log(diagonal).sum(axis=1)
            if coupling:
                gain, persistence = solved[..., width:], coupling.persistence
                state = persistence * state + gain.mT @ whitened[:, rows]
                explained = persistence * explained * persistence.mT + gain.mT @ gain
        return whitened, log_determinant

    def of_sums(self, weights: Floats) -> Floats:
        """The variance of each weighted sum of the outcomes (weights: batch x rows x sums)."""
        size = self._state_size()
        total = np.zeros((len(weights), weights.shape[-1]))
        carried = np.zeros((len(weights), size, weights.shape[-1]))
        for rows, within, coupling in self._pieces(size):
            own = weights[:, rows]
            total += (own * (within @ own)).sum(axis=1)
            if coupling:
                total += 2 * (own * (coupling.before @ carried)).sum(axis=1)
                carried = coupling.persistence * carried + coupling.after.mT @ own
        return total

    def _state_size(self) -> int:
        """Enough terms of the exponential series for a relative error below 1e-13."""
        largest = np.nanmax(self.variance, initial=0)
        return int(6 + 8 * np.sqrt(largest) + 2 * largest) if self.exponential else 1

    def _pieces(self, state_size: int) -> Iterator[tuple[slice, Floats, _Coupling | None]]:
        for block in self.blocks:
            latent = self.variance[:, None] * self.autocorrelation[:, None] ** block.lags
            loadings = self.loadings[:, block.rows]
            within = (np.expm1(latent) if self.exponential else latent).take(block.lag_index, 1)
            within *= loadings[:, :, None] * loadings[:, None, :]
            diagonal = np.einsum("bii->bi", within)
            diagonal += self.noise[:, block.rows] + _JITTER * diagonal
            coupled = len(self.blocks) > 1
            yield block.rows, within, self._coupling(block, state_size) if coupled else None

    def _coupling(self, block: Block, state_size: int) -> _Coupling:
        scales = np.sqrt(np.cumprod(self.variance[:, None] / np.arange(1, state_size + 1), axis=1))
        loadings = self.loadings[:, block.rows, None] * scales[:, None]

        def correlations(lags: Integers) -> Floats:
            first = self.autocorrelation[:, None] ** lags
            return np.cumprod(np.broadcast_to(first[..., None], loadings.shape), -1, np.float64)

        before = correlations(block.since_previous)
        after = correlations(block.since_previous[-1] - block.since_previous)
        return _Coupling(loadings * before, loadings * after, before[:, -1, :, None])


def _solve_cholesky(matrices: Floats, columns: Floats) -> tuple[Floats, Floats]:
    """The columns divided by the lower Cholesky factor, and that factor's diagonal.

    NumPy has no triangular solver, but factoring a matrix bordered by the columns does the same.
    """
    batch, rows, width = columns.shape
    bordered = np.zeros((batch, rows + width, rows + width))
    bordered[:, :rows, :rows] = matrices
    bordered[:, rows:, :rows] = columns.mT
    np.einsum("bii->bi", bordered)[:, rows:] = 1e200
    factor = _cholesky(bordered)
    return factor[:, rows:, :rows].mT, np.einsum("bii->bi", factor)[:, :rows]


def _cholesky(matrices: Floats) -> Floats:
    """NaN for a matrix that has no factor, so that one member cannot stop the batch."""
    try:
        return np.linalg.cholesky(matrices).astype(float, copy=False)
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return np.full_like(matrices, np.nan)
        return np.concatenate([_cholesky(half) for half in np.array_split(matrices, 2)])
