"""Robust errors of least squares, by row or by cluster, in an orthonormal basis of the columns."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Integers

type Errors = Literal["classical", "hc0", "hc1", "hc2", "hc3"]

# Residuals are divided by this power of one minus their leverage.
_POWER = {"hc2": 0.5, "hc3": 1.0}
# Above this leverage a row or cluster is fitted exactly, and its residual says nothing.
_EXACT = 1 - 1e-9
# Below this leverage a short binomial series gives the power of I - H sooner than eigenvalues do.
_SLIGHT = 0.05


def numbered(labels: NDArray[Any]) -> Integers:
    """Labels as 0, 1, ... in sorted order, with no number unused."""
    if labels.dtype.kind in "iu" and len(labels) and 0 <= labels.min() <= labels.max() < 1 << 20:
        return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
    return np.unique(labels, return_inverse=True)[1]


class Sandwich:
    """What robust errors need of the columns alone. `basis` is orthonormal columns by rows.

    With clusters, hc0 to hc3 become CR0 to CR3. `blind` holds the directions of the basis that
    rest on one row or one cluster, whose variance no sandwich can estimate.
    """

    def __init__(self, basis: Floats, se: Errors, cluster: Integers | None) -> None:
        self._basis, self._cluster = basis, cluster
        size, rows = basis.shape
        leverage = np.einsum("kr,kr->r", basis, basis)
        self._scale: Floats | float = 1.0
        self._inflation: Floats | None = None
        if cluster is None:
            self.units, self.df = rows, rows - size
            exact = leverage > _EXACT
            self.blind = basis[:, exact].T
            if se in _POWER:
                self._scale = np.where(exact, np.inf, 1 - leverage) ** -_POWER[se]
        else:
            leverage = np.bincount(cluster, leverage).astype(float, copy=False)
            self.units, self.df = len(leverage), len(leverage) - 1
            blind = [np.empty((0, size))]
            for unit in np.flatnonzero(leverage > _EXACT):
                own = basis[:, cluster == unit]
                roots, vectors = np.linalg.eigh(own @ own.T)
                blind.append(vectors.T[roots > _EXACT])
            self.blind = np.concatenate(blind)
            if se in _POWER:
                self._shares = _cluster_products(basis, cluster, self.units)
                self._inflation = _inverse_power(self._shares, leverage, _POWER[se])
        if se == "hc1":
            self._scale = np.sqrt(self.units / (self.units - 1) * (rows - 1) / (rows - size))

    def scores(self, residuals: Floats) -> Floats:
        """Columns by rows or clusters; times its transpose, the covariance in the basis."""
        scores = self._basis * (residuals * self._scale)
        if self._cluster is None:
            return scores
        scores = np.array([np.bincount(self._cluster, column) for column in scores])
        if self._inflation is None:
            return scores
        return np.einsum("gij,jg->ig", self._inflation, scores)

    def degrees(self, direction: Floats) -> float:
        """A contrast's df: Bell and McCaffrey's under CR2 and CR3, else the same for all."""
        if self._inflation is None:
            return self.df
        inflated = (self._inflation.reshape(-1, len(direction)) @ direction).reshape(self.units, -1)
        shared = np.einsum("gij,gj->gi", self._shares, inflated)
        own, common = np.einsum("gi,gi->g", inflated, shared), np.einsum("gi,gi->g", shared, shared)
        square = own @ own - 2 * own @ common + np.square(shared.T @ shared).sum()
        return float((own.sum() - common.sum()) ** 2 / square) if square > 0 else self.df


def _cluster_products(basis: Floats, cluster: Integers, count: int) -> Floats:
    products = np.empty((len(basis), len(basis), count))
    for i, column in enumerate(basis):
        for j in range(i + 1):
            products[i, j] = products[j, i] = np.bincount(cluster, column * basis[j])
    return np.ascontiguousarray(products.transpose(2, 0, 1))


def _inverse_power(shares: Floats, leverage: Floats, power: float) -> Floats:
    """(I - Q'Q)^-power for each cluster, which acts on scores as (I - QQ')^-power on residuals."""
    identity = np.eye(shares.shape[1])
    heavy = leverage > _SLIGHT
    terms = int(-12 / np.log10(leverage.max(initial=1e-6, where=~heavy))) + 1
    result = (power + terms - 1) / terms * shares
    for order in range(terms - 1, 0, -1):
        result += identity
        result = shares @ result
        result *= (power + order - 1) / order
    result += identity
    roots, vectors = np.linalg.eigh(shares[heavy])
    factors = np.where(roots > _EXACT, np.inf, 1 - roots) ** -power
    result[heavy] = (vectors * factors[:, None]) @ vectors.transpose(0, 2, 1)
    return result
