"""The correlation of errors within a series, in the two forms that the engine needs.

For the search, x' inverse(C) x is a weighted sum of squared `contrasts` that do not depend on the
correlation, so their cross-products are taken once. For the information, one of C and its inverse
is tridiagonal and the other is determined by its own three diagonals, so `bands` describe both.

Columns are laid out as (column, position, series, member), with zeros after a series ends.
"""

from collections import Counter
from typing import ClassVar

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask


class Independent:
    """No correlation. `gaps` holds the time since the last observation, or 0 if there is none."""

    starts: ClassVar[tuple[float, ...]] = ()
    inverse_is_tridiagonal = True
    # The correlation matrix is positive definite while the parameter is smaller than this.
    radius = 1.0
    # The number of sets of contrasts.
    sets = 1

    def __init__(self, gaps: Integers, present: Mask) -> None:
        self.gaps = gaps
        self.present = present

    def constrain(self, free: Floats) -> Floats:
        """The parameter, from a number that the search may move anywhere."""
        return free

    def contrasts(self, columns: Floats) -> Floats:
        """One set of contrasts for each weight, along a new first axis."""
        return columns[None]

    def weights(self, value: Floats) -> tuple[Floats, Floats]:
        """The weight of each set of contrasts, and log |C|."""
        return np.ones((1, *value.shape)), np.zeros(value.shape)

    def bands(self, value: Floats) -> Floats:
        """(C or its inverse, diagonal or entry to its left, position, series, *value's axes)."""
        bands = np.zeros((2, 2, *self.gaps.shape, *value.shape))
        bands[:, 0] = 1
        return bands


class Autoregressive(Independent):
    """Correlation phi ** gap."""

    starts = (-0.6, -0.2, 0.15, 0.5, 0.9, 1.4, 2.0, 2.8)

    def __init__(self, gaps: Integers, present: Mask) -> None:
        super().__init__(gaps, present)
        counts = sorted(Counter(gaps[gaps > 0].tolist()).items())
        self.lags = np.array([lag for lag, _ in counts], np.intp)
        self.counts = np.array([count for _, count in counts], float)
        self.sets = 1 + 2 * len(self.lags)

    def constrain(self, free: Floats) -> Floats:
        return np.tanh(free)

    def contrasts(self, columns: Floats) -> Floats:
        """The columns, then the differences of neighbours at each lag, then their sums."""
        lags = len(self.lags)
        at_lag = (self.gaps[1:] == self.lags[:, None, None])[:, None, :, :, None]
        contrasts = np.zeros((self.sets, *columns.shape))
        contrasts[0] = columns
        contrasts[1 : 1 + lags, :, 1:] = at_lag * (columns[:, 1:] - columns[:, :-1])
        contrasts[1 + lags :, :, 1:] = at_lag * (columns[:, 1:] + columns[:, :-1])
        return contrasts

    def weights(self, value: Floats) -> tuple[Floats, Floats]:
        linked = self._powers(value)
        below, above = 1 - linked, 1 + linked
        half, lags = linked / 2, len(linked)
        weights = np.empty((self.sets, *value.shape))
        weights[0], weights[1 : 1 + lags], weights[1 + lags :] = 1, half / below, -half / above
        return weights, np.einsum("g,g...->...", self.counts, np.log(below * above))

    def bands(self, value: Floats) -> Floats:
        by_lag = np.concatenate([np.zeros((1, *value.shape)), self._powers(value)])
        linked = by_lag[self.lags.searchsorted(self.gaps, side="right")]
        left = linked / (linked * linked - 1)
        excess = linked * left
        bands = np.empty((2, 2, *linked.shape))
        bands[0, 0], bands[0, 1] = 1, linked
        bands[1, 0], bands[1, 1] = 1 - excess, left
        bands[1, 0, :-1] -= excess[1:]
        return bands

    def _powers(self, value: Floats) -> Floats:
        powers = np.empty((len(self.lags), *value.shape))
        for index, lag in enumerate(self.lags.tolist()):
            powers[index] = _whole_power(value, lag)
        return powers


class MovingAverage(Independent):
    """Correlation rho = theta / (1 + theta ** 2) between successive occasions, and none beyond.

    A gap splits a series into independent runs, whose eigenvectors are sines whatever rho is.
    """

    starts = (-1.45, -0.9, -0.4, 0.05, 0.5, 0.9, 1.45)
    inverse_is_tridiagonal = False

    def __init__(self, gaps: Integers, present: Mask) -> None:
        super().__init__(gaps, present)
        series, position = np.nonzero((present & (gaps != 1)).T)
        run = np.cumsum((gaps != 1).T[present.T]) - 1
        lengths = np.bincount(run)
        self.runs = {
            length: (series[lengths == length], position[lengths == length])
            for length in sorted(set(lengths.tolist()))
        }
        self.cosines = np.concatenate([2 * np.cos(_frequencies(length)) for length in self.runs])
        self.counts = np.repeat([len(run[0]) for run in self.runs.values()], list(self.runs))
        self.sets = len(self.cosines)
        self.radius = 1 / max(self.cosines.max(), 1)
        # The number of observations of the same run before and after each one.
        self.before, self.after = np.zeros((2, *gaps.shape), dtype=np.intp)
        self.before.T[present.T] = np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]
        self.after.T[present.T] = lengths[run] - 1 - self.before.T[present.T]

    def constrain(self, free: Floats) -> Floats:
        """The limits theta = -1 and 1, where maxima pile up, are ordinary points of the search."""
        return np.sin(free) / 2

    def contrasts(self, columns: Floats) -> Floats:
        most = max(np.bincount(series).max() for series, _ in self.runs.values())
        contrasts = np.zeros((self.sets, len(columns), most, *columns.shape[2:]))
        done = 0
        for length, (series, position) in self.runs.items():
            steps = np.arange(length)
            sines = np.sin(np.outer(_frequencies(length), steps + 1)) * np.sqrt(2 / (length + 1))
            runs = columns[:, position + steps[:, None], series]
            slot = np.arange(len(series)) - np.searchsorted(series, series)
            contrasts[done : done + length, :, slot, series] = np.tensordot(sines, runs, (1, 1))
            done += length
        return contrasts

    def weights(self, value: Floats) -> tuple[Floats, Floats]:
        eigenvalues = 1 + np.multiply.outer(self.cosines, value)
        return 1 / eigenvalues, np.einsum("g,g...->...", self.counts, np.log(eigenvalues))

    def bands(self, value: Floats) -> Floats:
        pivots = np.ones((max(self.runs), *value.shape))
        for index in range(1, len(pivots)):
            pivots[index] = 1 - value**2 / pivots[index - 1]
        bands = super().bands(value)
        bands[0, 1] = np.multiply.outer(self.gaps == 1, value)
        bands[1, 0] = 1 / (pivots[self.before] + pivots[self.after] - 1)
        bands[1, 1] = -bands[0, 1] * bands[1, 0] / pivots[self.before - 1]
        return bands


def _frequencies(length: int) -> Floats:
    return np.pi * np.arange(1, length + 1) / (length + 1)


def _whole_power(value: Floats, power: int) -> Floats:
    """By repeated squaring, which is many times faster than NumPy's general power."""
    if power == 1:
        return value
    root = _whole_power(value * value, power // 2)
    return root * value if power % 2 else root
