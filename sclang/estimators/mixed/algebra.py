"""Arithmetic on many tiny matrices, whose own axes come first so that loops run along the batch."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from sclang.estimators.arrays import Floats, Integers

# Numbers in the largest working array of a block: few enough to stay in the processor's cache.
BLOCK = 2**17


def blocks(members: int, numbers_each: int, limit: int = BLOCK) -> Iterator[slice]:
    """Runs of members whose working arrays hold about `limit` numbers."""
    size = max(1, limit // numbers_each)
    return (slice(start, start + size) for start in range(0, members, size))


def select(array: Floats, members: slice | Integers) -> Floats:
    """Some members of a batch. A last axis of length one is shared by all of them."""
    if array.shape[-1] == 1:
        return array
    return array[..., members] if isinstance(members, slice) else array.take(members, axis=-1)


def invert(matrix: Floats) -> tuple[Floats, Floats]:
    """The inverses of positive definite matrices, and their pivots, by Gauss-Jordan sweeps."""
    swept = matrix.copy()
    pivots = np.empty(matrix.shape[1:])
    for index in range(len(matrix)):
        pivots[index] = swept[index, index]
        column = swept[:, index].copy()
        column[index] -= 1
        swept[:, index] = 0
        swept[index, index] = 1
        swept -= column[:, None] * (swept[index] / pivots[index])
    return swept, pivots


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
    """Points around a centre (which comes first) that give a gradient and a Hessian."""

    def __init__(self, size: int) -> None:
        first, second = np.triu_indices(size, 1)
        axes = np.eye(size)
        self.offsets = np.hstack([np.zeros((size, 1)), axes, -axes, (axes[first] + axes[second]).T])
        points = np.eye(self.offsets.shape[1])
        centre, ahead, behind, corner = np.split(points, [1, 1 + size, 1 + 2 * size])
        self.gradient = (ahead - behind) / 2
        self.hessian = np.zeros((size, size, len(points)))
        self.hessian[range(size), range(size)] = ahead + behind - 2 * centre
        self.hessian[first, second] = corner - ahead[first] - ahead[second] + centre
        self.hessian[second, first] = self.hessian[first, second]


stencil = cache(Stencil)
