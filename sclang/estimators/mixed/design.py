"""A model laid out for arithmetic: series side by side, in well-conditioned columns."""

from math import prod
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed.algebra import identity
from sclang.estimators.mixed.errors import Errors
from sclang.estimators.mixed.model import MixedModel

# A column is collinear if the ones before it leave less than this share of its length.
_COLLINEAR = 1e-9


class Basis(NamedTuple):
    """Orthogonal columns of mean square one, which equal the model's columns times `to_model`."""

    columns: Floats
    to_model: Floats
    collinear: Mask


class Stage(NamedTuple):
    """A random level. Stages run from the innermost level outwards, as they are absorbed."""

    size: int
    to_model: Floats
    # The unit that holds each unit of the stage before; None if they are the same.
    parents: Integers | None
    # The reverse, as (rank within the unit, unit), and 1 where that place is filled.
    children: Integers
    filled: Floats

    @classmethod
    def of(cls, basis: Basis, parents: Integers) -> Stage:
        counts = np.bincount(parents)
        ranks = np.arange(counts.max())[:, None]
        children = np.minimum(counts.cumsum() - counts + ranks, len(parents) - 1)
        nested = parents if len(ranks) > 1 else None
        return cls(
            len(basis.columns), basis.to_model, nested, children, (ranks < counts).astype(float)
        )

    def gather(self, array: Floats, axis: int) -> Floats:
        """Add up the units of the stage before within this stage's units."""
        if self.parents is None:
            return array
        before, after = array.shape[:axis], array.shape[axis:][1:]
        grouped = array.reshape(prod(before), len(self.parents), prod(after)).take(self.children, 1)
        sums = np.einsum("arub,ru->aub", grouped, self.filled)
        return sums.reshape(*before, sums.shape[1], *after)


class Design:
    """`columns` is (column, position, series, 1 or member): each stage's, then the fixed ones.

    Making every block of columns orthonormal frees the search from the origin and unit of time.
    """

    def __init__(self, model: MixedModel) -> None:
        self.model = model
        self.rows = len(model.series)
        lengths = np.bincount(model.series)
        first_rows = lengths.cumsum() - lengths
        self._position = np.arange(self.rows) - first_rows[model.series]
        self.present = np.arange(lengths.max())[:, None] < lengths
        self.errors = Errors(model, self._gaps(), self.present, self._spread(model.treated))
        self.fixed = orthogonalise(model.fixed)
        self.fixed_size = model.fixed.shape[1]
        self.stages: list[Stage] = []
        bases = [orthogonalise(level.columns) for level in reversed(model.random)]
        for level, basis in zip(reversed(model.random), bases, strict=True):
            self.stages.append(Stage.of(basis, level.units[first_rows]))
            first_rows = first_rows[self.stages[-1].children[0]]
        self.random_size = sum(stage.size for stage in self.stages)
        self.redundant = any(np.count_nonzero(basis.collinear) for basis in bases)
        self.columns = self._side_by_side([*bases, self.fixed])
        # The size of one member's columns and outcome.
        self.numbers_each = self.present.size * (len(self.columns) + 1)

    def lay_out(self, values: Floats) -> Floats:
        """Rows by members as one column, (1, position, series, member)."""
        column = np.zeros((1, *self.present.shape, values.shape[-1]))
        column[0, self._position, self.model.series] = values
        return column

    def _spread(self, flags: Mask) -> Mask:
        spread = np.zeros(self.present.shape, bool)
        spread[self._position, self.model.series] = flags
        return spread

    def _gaps(self) -> Integers:
        time = self.model.time
        gaps = np.zeros(self.present.shape, dtype=np.intp)
        gaps[self._position[1:], self.model.series[1:]] = np.rint(time[1:] - time[:-1])
        gaps[0] = 0
        return gaps

    def _side_by_side(self, bases: list[Basis]) -> Floats:
        members = max(basis.columns.shape[-1] for basis in bases)
        columns = np.zeros((self.random_size + self.fixed_size, *self.present.shape, members))
        done = 0
        for basis in bases:
            size = len(basis.columns)
            columns[done : done + size, self._position, self.model.series] = basis.columns
            done += size
        return columns


def orthogonalise(matrix: Floats) -> Basis:
    """Modified Gram-Schmidt on (row, column, member). Collinear columns become zero."""
    rows, size, members = matrix.shape
    # The identity rides along below the columns and records what is done to them.
    work = np.empty((size, rows + size, members))
    work[:, :rows] = matrix.transpose(1, 0, 2)
    work[:, rows:] = identity(size)[..., None]
    least = _COLLINEAR**2 * np.einsum("rcm,rcm->cm", matrix, matrix)
    collinear = np.empty((size, members), dtype=bool)
    for index in range(size):
        column = work[index]
        square = np.einsum("rm,rm->m", column[:rows], column[:rows])
        collinear[index] = lost = square <= least[index]
        square[lost] = np.inf
        column *= np.sqrt(rows / square)
        if index + 1 < size:
            later = work[index + 1 :]
            later -= (
                np.einsum("crm,rm->cm", later[:, :rows], column[:rows])[:, None] / rows * column
            )
    return Basis(work[:, :rows], work[:, rows:].transpose(1, 0, 2), collinear)


def collinear_columns(matrix: Floats) -> tuple[int, ...]:
    """The columns of a rows-by-columns matrix that are combinations of those before them."""
    return tuple(orthogonalise(matrix[..., None]).collinear.nonzero()[0].tolist())


def cross_products(columns: Floats, outcome: Floats) -> Floats:
    """[columns, outcome]' [columns, outcome] by series, after any leading axes.

    Columns that the members share are multiplied once.
    """
    *leading, size, _, series, _ = columns.shape
    products = np.empty((*leading, size + 1, size + 1, series, outcome.shape[-1]))
    pairs = "...itsm,...jtsm->...ijsm"
    products[..., :-1, :-1, :, :] = np.einsum(pairs, columns, columns)
    products[..., :-1, -1:, :, :] = np.einsum(pairs, columns, outcome)
    products[..., -1, :-1, :, :] = products[..., :-1, -1, :, :]
    products[..., -1:, -1:, :, :] = np.einsum(pairs, outcome, outcome)
    return products
