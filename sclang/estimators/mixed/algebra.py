"""Arithmetic on many tiny matrices, whose own axes come first so that loops run along the batch."""

from functools import cache

import numpy as np

from sclang.estimators.arrays import Floats, Integers

# Numbers in the largest working array of a block: few enough to stay in the processor's cache.
BLOCK = 2**17


def blocks(members: int, numbers_each: int, limit: int = BLOCK) -> list[slice]:
    """Runs of members whose working arrays hold about `limit` numbers."""
    size = max(1, limit // numbers_each)
    return [slice(start, start + size) for start in range(0, members, size)]


def select(array: Floats, members: slice | Integers) -> Floats:
    """Some members of a batch. A last axis of length one is shared by all of them."""
    if array.shape[-1] == 1:
        return array
    return array[..., members] if isinstance(members, slice) else array.take(members, axis=-1)


def eliminate(augmented: Floats) -> tuple[Floats, Floats]:
    """A^-1 B from [A | B], and the pivots, by Gauss-Jordan steps. A is positive definite."""
    pivots = np.empty((len(augmented), *augmented.shape[2:]))
    for index in range(len(augmented)):
        pivots[index] = augmented[index, 0]
        row = augmented[index, 1:] / augmented[index, 0]
        augmented = augmented[:, 1:] - augmented[:, :1] * row
        augmented[index] = row
    return augmented, pivots


def invert(matrix: Floats) -> tuple[Floats, Floats]:
    """The inverses of positive definite matrices, and their pivots."""
    size = len(matrix)
    augmented = np.empty((size, 2 * size, *matrix.shape[2:]))
    augmented[:, :size], augmented[:, size:].T[:] = matrix, identity(size)
    return eliminate(augmented)


@cache
def identity(size: int) -> Floats:
    matrix = np.eye(size)
    matrix.flags.writeable = False
    return matrix


def sandwich(outer: Floats, inner: Floats) -> Floats:
    """outer @ inner @ outer.T"""
    return np.einsum("ik...,jk...->ij...", np.einsum("ij...,jk...->ik...", outer, inner), outer)


@cache
def triangle(size: int) -> tuple[Integers, Integers]:
    """The row and the column of each entry of a lower triangle, column by column."""
    columns, rows = np.triu_indices(size)
    return rows, columns


@cache
def symmetric_units(size: int) -> Floats:
    """The derivative of a symmetric matrix by each entry of its lower triangle."""
    rows, columns = triangle(size)
    units = np.zeros((len(rows), size, size))
    units[range(len(rows)), rows, columns] = units[range(len(rows)), columns, rows] = 1
    return units


class Stencil:
    """Points around a centre (which comes first) that give a gradient and a Hessian.

    A `balanced` stencil has more points, so that its mixed derivatives are of second order too.
    """

    def __init__(self, size: int, balanced: bool = False) -> None:
        first, second = np.triu_indices(size, 1)
        axes = np.eye(size)
        corners = (axes[first] + axes[second]).T
        self.offsets = np.hstack(
            [np.zeros((size, 1)), axes, -axes, corners, *[-corners] * balanced]
        )
        points = np.eye(self.offsets.shape[1])
        centre, ahead, behind, corner, opposite = np.split(
            points, np.cumsum([1, size, size, len(first)])
        )
        mixed = corner - ahead[first] - ahead[second] + centre
        if balanced:
            mixed = (mixed + opposite - behind[first] - behind[second] + centre) / 2
        self.gradient = (ahead - behind) / 2
        self.hessian = np.zeros((size, size, len(points)))
        self.hessian[range(size), range(size)] = ahead + behind - 2 * centre
        self.hessian[first, second] = self.hessian[second, first] = mixed
        self.augmented = np.concatenate([self.hessian, self.gradient[:, None]], axis=1)


stencil = cache(Stencil)
