"""Local polynomials on one side of the cutoff. Every coefficient is a weighted sum of outcomes."""

from functools import cached_property
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.groups.discontinuity.design import Design, distinct
from sclang.estimators.groups.least_squares import Regressors
from sclang.estimators.groups.result import GroupError

type Kernel = Literal["triangular", "uniform"]
type LocalErrors = Literal["nn", "hc0", "hc1", "hc2", "hc3"]

_NEIGHBOURS = 3
# Distances that agree to this share are equal, so that rounding decides nothing.
_SAME = 1e-8


class Side:
    """The rows on one side, nearest to the cutoff first."""

    def __init__(self, design: Design, name: Literal["below", "above"], kernel: Kernel) -> None:
        self.name, self.kernel, self.running = name, kernel, design.cutoff.running
        self._rows = slice(design.below, None)
        if name == "below":
            self._rows = slice(design.below - 1, None, -1)
        self.distance = np.abs(design.offset[self._rows])
        self.values = distinct(self.distance)
        self.cluster = None if design.cluster is None else design.cluster[self._rows]

    def part(self, response: Floats) -> Floats:
        return response[self._rows]

    def within(self, bandwidth: float) -> int:
        """How many rows have weight. The edge has some only under the uniform kernel."""
        reach = bandwidth * (1 + _SAME if self.kernel == "uniform" else 1 - _SAME)
        return int(np.searchsorted(self.distance, reach))


class Window:
    """The rows of a side within a bandwidth, and the variance of a weighted sum over them."""

    def __init__(self, side: Side, bandwidth: float, se: LocalErrors) -> None:
        self.side, self.size = side, side.within(bandwidth)
        self.distance = side.distance[: self.size]
        self.cluster = None if side.cluster is None else side.cluster[: self.size]
        self._se = se

    def part(self, response: Floats) -> Floats:
        return self.side.part(response)[: self.size]

    def noise(self, response: Floats, polynomial: Polynomial) -> Floats:
        """Residuals, scaled so that their squares estimate each row's variance."""
        if self.cluster is None and self._se == "nn":
            return self._from_neighbours(response)
        residuals = response - (polynomial.weights @ response) @ polynomial.powers
        spare = self.size - len(polynomial.weights)
        if self.cluster is not None:
            return residuals * np.sqrt(self._cluster_factor * (self.size - 1) / spare)
        if self._se in ("hc2", "hc3"):
            leverage = np.einsum("kr,kr->r", polynomial.weights, polynomial.powers)
            return residuals / np.maximum(1 - leverage, _SAME) ** (0.5 if self._se == "hc2" else 1)
        return residuals * np.sqrt(self.size / spare) if self._se == "hc1" else residuals

    @cached_property
    def _cluster_factor(self) -> float:
        count = count_clusters(self.cluster)
        if count < 2:
            raise GroupError(
                f"The rows just {self.side.name} the cutoff of `{self.side.running}` belong to "
                "one cluster, so clustered errors cannot be estimated. Give a wider bandwidth, "
                "or check the cluster column."
            )
        return count / (count - 1)

    def _from_neighbours(self, response: Floats) -> Floats:
        start, stop = self._neighbourhoods
        totals = np.r_[0, np.cumsum(response)]
        count = stop - start
        return (response - (totals[stop] - totals[start]) / count) * np.sqrt(count / (count - 1))

    @cached_property
    def _neighbourhoods(self) -> tuple[Integers, Integers]:
        """For each row, the run of rows that holds it and its three nearest, with all ties."""
        values = distinct(self.distance)
        edges = np.r_[np.searchsorted(self.distance, values), self.size]
        padded = np.r_[-np.inf, values, np.inf]
        low = np.arange(len(values))
        high = low + 1
        for _ in range(_NEIGHBOURS):
            short = edges[high] - edges[low] <= min(_NEIGHBOURS, self.size - 1)
            inward, outward = values - padded[low], padded[high + 1] - values
            low -= short & (inward <= outward * (1 + _SAME))
            high += short & (outward <= inward * (1 + _SAME))
        repeats = np.diff(edges)
        return np.repeat(edges[low], repeats), np.repeat(edges[high], repeats)


class Polynomial:
    """A kernel-weighted fit in distance over bandwidth, by the rows of a window.

    `weights[k]` times the outcomes is the coefficient of `powers[k]`.
    """

    def __init__(self, window: Window, bandwidth: float, order: int) -> None:
        side, scaled = window.side, window.distance / bandwidth
        size = side.within(bandwidth)
        if size < order + 2 or len(distinct(scaled[:size])) <= order:
            raise GroupError(
                f"Too few different values of `{side.running}` lie within {bandwidth:g} "
                f"{side.name} the cutoff to fit a curve and its errors. Give a wider bandwidth, "
                "or fit a global polynomial."
            )
        self.powers = np.ones((order + 1, window.size))
        for power in range(order):
            self.powers[power + 1] = self.powers[power] * scaled
        kernel = 1 - scaled[:size] if side.kernel == "triangular" else np.ones(size)
        terms = {f"{side.running}^{k}": self.powers[k, :size] for k in range(1, order + 1)}
        regressors = Regressors(terms, weights=kernel)
        self.weights = np.zeros_like(self.powers)
        self.weights[:, :size] = regressors.to_model @ regressors.basis * np.sqrt(kernel)


def count_clusters(cluster: Integers | None) -> int:
    return 0 if cluster is None else int(np.count_nonzero(np.bincount(cluster)))


def variance(influence: Floats, cluster: Integers | None) -> float:
    totals = influence if cluster is None else np.bincount(cluster, influence)
    return float(totals @ totals)
