"""Cross-tabulations of the ratings by the terms of a design."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.reliability.terms import RESIDUAL, Design, ReliabilityError, listed


def cross(first: Integers, second: Integers) -> Integers:
    """Codes from 0 for the pairs of levels that occur."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def levels(codes: Integers) -> int:
    return int(codes.max()) + 1


def outer_levels(inner: Integers, outer: Integers) -> Integers:
    """For each level of `inner`, a level of `outer` that it meets."""
    found = np.empty(levels(inner), dtype=np.intp)
    found[inner] = outer
    return found


def nested(inner: Integers, outer: Integers) -> bool:
    """Whether each level of `inner` meets one level of `outer`."""
    return bool((outer_levels(inner, outer)[inner] == outer).all())


class Cells:
    """The level of each row in any term. Labels of a nested facet may repeat across its parents."""

    def __init__(self, design: Design, columns: Mapping[str, ArrayLike]) -> None:
        if missing := [name for name in design.names if name not in columns]:
            raise ReliabilityError(f"The data need a column for {listed(missing)}.", *missing)
        labels = {name: np.asarray(columns[name]) for name in design.names}
        self.design = design
        self.rows = labels[design.object.name].size
        if self.rows < 2 or any(column.shape != (self.rows,) for column in labels.values()):
            raise ReliabilityError("Give two or more ratings, each with a label for every facet.")
        self._codes = {frozenset[str](): np.zeros(self.rows, dtype=np.intp)}
        for name, column in labels.items():
            if len(blank := np.flatnonzero(column != column)):
                raise ReliabilityError(f"Rating {blank[0] + 1} has no {name}. Fill it in.", name)
            sortable = column.astype(str) if column.dtype == object else column
            self._codes[frozenset([name])] = np.unique(sortable, return_inverse=True)[1]
        # Facets that are fixed, and not nested in a random one, give each of their cells a mean.
        self.means = self._joint(
            frozenset(name for name in design.fixed if design.closure([name]) <= design.fixed)
        )

    def codes(self, *terms: str) -> Integers:
        """The cell of each row in the cross-tabulation of these terms."""
        if RESIDUAL in terms:
            return np.arange(self.rows)
        return self._joint(frozenset[str]().union(*map(self.design.facets_of, terms)))

    def count(self, *terms: str) -> int:
        return levels(self.codes(*terms))

    def overlaps(self, terms: Iterable[str]) -> Floats:
        """tr(M K M L) for the terms' covariance patterns K and L, where M removes the means.

        Variances can be told apart exactly when this matrix has full rank.
        """
        names = list(terms)
        scale = 1 / np.sqrt(np.bincount(self.means))[self.means]
        width, rows = levels(self.means), np.arange(self.rows)
        spread: list[Any] = []
        between: list[Any] = []
        for name in names:
            codes = self.codes(name)
            if width == 1:
                totals = np.bincount(codes, scale)
                spread.append(totals[codes])
                between.append(totals @ totals)
            else:
                table = sparse.csr_array((scale, (codes, self.means)))
                spread.append(sparse.csr_array((np.ones(self.rows), (rows, codes))) @ table)
                between.append(table.T @ table)
        overlaps = np.empty((len(names), len(names)))
        for i, j in zip(*np.triu_indices(len(names)), strict=True):
            sizes = np.bincount(self.codes(names[i], names[j]))
            overlaps[i, j] = overlaps[j, i] = (
                sizes @ sizes - 2 * (spread[i] * spread[j]).sum() + (between[i] * between[j]).sum()
            )
        return overlaps

    def _joint(self, facets: frozenset[str]) -> Integers:
        if facets not in self._codes:
            last = frozenset([max(facets, key=self.design.names.index)])
            self._codes[facets] = cross(self._joint(facets - last), self._codes[last])
        return self._codes[facets]
