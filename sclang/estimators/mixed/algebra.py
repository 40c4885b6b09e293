"""Arithmetic on many tiny matrices, whose own axes come first so that loops run along the batch."""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast

import numpy as np

from sclang.estimators.arrays import Floats, Integers

# Degenerate members turn to NaN as they go, and a `Failure` says why.
quietly = np.errstate(all="ignore")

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


def joined[Parts: tuple[Any, ...]](parts: Sequence[Parts]) -> Parts:
    """Tuples of arrays for blocks of members, as one such tuple for the whole batch."""
    if len(parts) == 1:
        return parts[0]
    fields = [
        joined(field) if isinstance(field[0], tuple) else np.concatenate(field, axis=-1)
        for field in zip(*parts, strict=True)
    ]
    return cast(Parts, getattr(parts[0], "_make", tuple)(fields))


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
    if size == 1:
        return 1 / matrix, matrix[0]
    augmented = np.empty((size, 2 * size, *matrix.shape[2:]))
    augmented[:, :size], augmented[:, size:].T[:] = matrix, identity(size)
    return eliminate(augmented)


@cache
def identity(size: int) -> Floats:
    matrix = np.eye(size)
    matrix.flags.writeable = False
    return matrix


def dot(first: Floats, second: Floats) -> Floats:
    """The sum of products along the first axis; the other axes broadcast."""
    if len(first) == 1:
        return np.multiply(first[0], second[0])
    return np.einsum("i...,i...->...", first, second)


def sandwich(outer: Floats, inner: Floats) -> Floats:
    """outer @ inner @ outer.T"""
    if len(outer) == len(inner) == 1:
        return outer * outer * inner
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
