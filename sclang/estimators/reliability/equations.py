"""Henderson's mixed-model equations for crossed random effects, solved in blocks.

The terms nested in one chosen term give small independent blocks. Eliminating them leaves a
dense system in the levels of the other terms and the means, whose size alone sets the cost.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.mixed import algebra
from sclang.estimators.reliability.cells import levels, nested, outer_levels
from sclang.estimators.reliability.terms import ReliabilityError

type Matrix = Any  # a NumPy array or a SciPy sparse one, whichever is faster

# A matrix with fewer entries than this, or with a larger share of them filled, is kept dense.
_SMALL = 20_000
_FILLED = 0.1
_CHUNK = 500_000
# Arithmetic in the blocks is about this much slower than in the dense system.
_BLOCK_SLOWNESS = 30
# A dense system of this size takes about 2 GB.
MOST_CROSSED_LEVELS = 8_000


def _dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _compact(matrix: Matrix) -> Matrix:
    if isinstance(matrix, np.ndarray):
        return matrix
    entries = matrix.shape[0] * matrix.shape[1]
    return matrix.toarray() if entries < _SMALL or matrix.nnz > _FILLED * entries else matrix


class _Indicators:
    """Z for some terms, from the column that each cell has in each term."""

    def __init__(self, columns: Integers, width: int) -> None:
        cells, self._terms = columns.shape
        starts = np.arange(cells + 1) * self._terms
        matrix = sparse.csr_array((np.ones(columns.size), columns.ravel(), starts), (cells, width))
        self.matrix: Matrix = matrix.toarray() if cells * width < _SMALL else matrix
        self.transposed: Matrix = self.matrix.T if cells * width < _SMALL else matrix.T.tocsr()

    def weighted(self, weights: Floats) -> Matrix:
        if isinstance(self.matrix, np.ndarray):
            return self.matrix * weights[:, None]
        matrix = self.matrix.copy()
        matrix.data = np.repeat(weights, self._terms)
        return matrix


class Layout:
    """The order of the equations. `terms` and `means` give the level of each cell."""

    def __init__(self, terms: Sequence[Integers], means: Integers) -> None:
        self.levels = np.array([levels(codes) for codes in terms], dtype=np.intp)
        blocked, block = _choose_blocks(terms)
        others = [index for index in range(len(terms)) if index not in blocked]
        if (crossed := self.levels[others].sum() + levels(means)) > MOST_CROSSED_LEVELS:
            raise ReliabilityError(
                f"The model has {crossed:,} levels that cross its largest term, and the limit is "
                f"{MOST_CROSSED_LEVELS:,}. State a model with fewer interactions, or fit a part "
                "of the ratings."
            )
        # Levels are sorted by the size of their block, so that equal blocks invert together.
        sizes = np.bincount(block)
        order = np.lexsort((block, sizes[block]))
        columns = np.argsort(order)[_columns([terms[index] for index in blocked], len(means))]
        self.term_of_blocked = np.repeat(np.array(blocked, np.intp), self.levels[blocked])[order]
        self.blocked = _Indicators(columns, len(block))
        self.groups = np.column_stack(np.unique(sizes, return_counts=True)).tolist()

        # The blocks are stored one after another, which is also the order of a CSR matrix.
        widths, position = sizes[block[order]], np.arange(len(block))
        first = np.maximum.accumulate(position * (np.diff(block[order], prepend=-1) != 0))
        self.starts = np.concatenate([[0], np.cumsum(widths)])
        offsets = self.starts[:-1] - first
        self.indices = np.arange(self.starts[-1]) - np.repeat(offsets, widths)
        self.diagonal = offsets + position
        self._pairs = (offsets[columns][:, :, None] + columns[:, None, :]).reshape(len(means), -1)

        # The means come last, as one more term with infinite variance.
        self.term_of_dense = np.repeat([*others, len(terms)], [*self.levels[others], levels(means)])
        columns = _columns([*(terms[index] for index in others), means], len(means))
        self.dense = _Indicators(columns, len(self.term_of_dense))

    def products(self, weights: Floats) -> tuple[Floats, Matrix, Matrix]:
        """Z'WZ: the entries of its blocks, its off-diagonal part and its dense part."""
        repeated = np.repeat(weights, self._pairs.shape[1])
        blocks = np.bincount(self._pairs.ravel(), repeated, minlength=len(self.indices))
        weighted = self.dense.weighted(weights)
        coupling = _compact(self.blocked.transposed @ weighted)
        return blocks.astype(float), coupling, self.dense.transposed @ weighted

    def block_matrix(self, entries: Floats) -> Matrix:
        size = len(self.diagonal)
        return sparse.csr_array((entries, self.indices, self.starts), (size, size))


def _columns(terms: Sequence[Integers], cells: int) -> Integers:
    """(cell, term): the terms' levels, numbered one after another."""
    starts = np.cumsum([0, *map(levels, terms)])[:-1]
    return np.array(terms, dtype=np.intp).reshape(len(terms), cells).T + starts


def _choose_blocks(terms: Sequence[Integers]) -> tuple[list[int], Integers]:
    """The terms whose elimination leaves least work, and the block of each of their levels."""
    best: tuple[list[int], Integers] = ([], np.empty(0, dtype=np.intp))
    least, total = np.inf, sum(map(levels, terms))
    for outer in terms:
        inside = [index for index, codes in enumerate(terms) if nested(codes, outer)]
        block = np.concatenate([outer_levels(terms[index], outer) for index in inside])
        work = _BLOCK_SLOWNESS * (np.bincount(block) ** 3.0).sum() + (total - len(block)) ** 3.0
        if work < least:
            best, least = (inside, block), work
    return best


class Equations:
    """C = Z'WZ + inverse(G), factorised for one set of positive variances."""

    def __init__(self, layout: Layout, variances: Floats, weights: Floats) -> None:
        self._layout, self._weights = layout, weights
        self._precision = np.append(1 / variances, 0)
        self._blocks, coupling, dense = layout.products(weights)
        self._inverse = self._blocks.copy()
        self._inverse[layout.diagonal] += self._precision[layout.term_of_blocked]
        self.log_determinant, start = 0.0, 0
        for size, count in layout.groups:
            stack = self._inverse[start : (start := start + count * size**2)]
            stack = stack.reshape(count, size, size)
            self.log_determinant += 2 * np.log(np.linalg.cholesky(stack).diagonal(0, 1, 2)).sum()
            stack[:] = np.linalg.inv(stack)
        self._inverse_matrix = layout.block_matrix(self._inverse)
        self._solved = _compact(self._inverse_matrix @ coupling)
        self._reduced = _dense(dense) - _dense(coupling.T @ self._solved)

        factor = self._reduced.copy()
        factor.flat[:: len(factor) + 1] += self._precision[layout.term_of_dense]
        self._factor, failed = lapack.dpotrf(factor.T, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError
        self.log_determinant += 2 * np.log(self._factor.diagonal()).sum()
        upper = lapack.dpotri(self._factor)[0]
        self.dense_inverse: Floats = np.add(upper, upper.T, order="C")
        self.dense_inverse.flat[:: len(upper) + 1] /= 2

    def project(self, columns: Floats) -> tuple[Floats, Floats]:
        """P times columns over cells, and their coefficients in the dense system."""
        layout, weights = self._layout, self._weights[:, None]
        blocked = layout.blocked.transposed @ (weights * columns)
        right = layout.dense.transposed @ (weights * columns) - self._solved.T @ blocked
        # Multiplying by the inverse would lose the residuals where their variance is tiny.
        dense = lapack.dpotrs(self._factor, right)[0]
        blocked = self._inverse_matrix @ blocked - self._solved @ dense
        fitted = layout.blocked.matrix @ blocked + layout.dense.matrix @ dense
        return weights * (columns - fitted), dense

    def traces(self, of_cells: bool) -> Floats:
        """tr(P Z Z') for each term and then, if asked, tr(P).

        They come from the diagonal of inverse(C) Z'WZ, which keeps its digits at a zero variance.
        """
        layout, solved = self._layout, self._solved
        if of_cells:
            blocks, coupling, dense = layout.products(self._weights**2)
            mixed = layout.block_matrix(blocks) @ solved - 2 * coupling
            whole = self._weights.sum() - self._inverse @ blocks
            whole -= np.vdot(self.dense_inverse, _dense(dense))
        leverage = np.add.reduceat(self._inverse * self._blocks, layout.starts[:-1])
        precision = self._precision[layout.term_of_blocked]
        for rows in algebra.blocks(len(leverage), len(self.dense_inverse), _CHUNK):
            part = solved[rows]
            product = part @ self.dense_inverse
            leverage[rows] -= precision[rows] * np.einsum("ij,ij->i", product, _dense(part))
            if of_cells:
                whole -= np.vdot(product, _dense(mixed[rows]))
        totals = np.bincount(
            np.concatenate([layout.term_of_blocked, layout.term_of_dense]),
            np.concatenate([leverage, np.einsum("ij,ij->i", self.dense_inverse, self._reduced)]),
        )
        traces = (totals * self._precision)[:-1]
        return np.append(traces, whole) if of_cells else traces
