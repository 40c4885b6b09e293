"""Coefficients and information at a given point, by absorbing one level after another.

Each level passes only small matrices outwards, so no matrix spans the rows or the units.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.mixed.algebra import (
    blocks,
    identity,
    invert,
    joined,
    sandwich,
    select,
    symmetric_units,
)
from sclang.estimators.mixed.design import Design
from sclang.estimators.mixed.error_terms import Expansion, expand_errors
from sclang.estimators.mixed.maximum import Point


class Solution(NamedTuple):
    """In the design's orthogonal columns, for standardised outcomes and an error variance of one.

    Information is by the error variance, the error parameters, and each stage's lower triangle.
    """

    error_variance: Floats
    coefficients: Floats
    coefficient_covariance: Floats
    expected: Floats
    average: Floats
    # The diagonal of the expected information if the fixed effects were known.
    unrestricted: Floats
    # (column, unit, member) for each stage
    random_effects: tuple[Floats, ...]


def solve(
    design: Design, columns: Floats, residuals: Floats, point: Point, curved: bool = False
) -> Solution:
    """The solution at each member's point. `curved` is as in `expand_errors`."""
    parts = []
    for block in blocks(residuals.shape[-1], design.numbers_each):
        outcome = residuals[..., block]
        both = np.empty((len(columns) + 1, *outcome.shape[1:]))
        both[:-1], both[-1:] = select(columns, block), outcome
        factors = [factor[..., block] for factor in point.factors]
        parts.append(_solve(design, both, point.errors[:, block], factors, curved))
    return joined(parts)


def _solve(
    design: Design, columns: Floats, errors: Floats, factors: list[Floats], curved: bool
) -> Solution:
    expansion = expand_errors(design.errors, errors, columns, curved)
    gains = []
    for stage, factor in zip(design.stages, factors, strict=True):
        expansion = expansion.summed(partial(stage.gather, axis=-2))
        size, factor = stage.size, factor[:, :, None]
        pivots = sandwich(factor.swapaxes(0, 1), expansion.products[:size, :size])
        pivots += identity(size)[..., None, None]
        expansion, gain = _absorb(expansion, sandwich(factor, invert(pivots)[0]))
        expansion = _add_directions(
            expansion._replace(first=_adjust(expansion.first, gain, 0)), size
        )
        gains.append(gain[:, size:])
    expansion = expansion.summed(partial(np.add.reduce, axis=-2, keepdims=True))
    unrestricted = np.einsum("aam->am", expansion.traces) / 2
    covariance = invert(expansion.products[:-1, :-1])[0]
    expansion, gain = _absorb(expansion, covariance)
    variance = expansion.products[-1, -1, 0] / (design.rows - design.fixed_size)
    return Solution(
        error_variance=variance,
        coefficients=gain[:, -1, 0],
        coefficient_covariance=covariance[:, :, 0],
        expected=expansion.traces / 2,  # (3.33)
        average=expansion.second[:, :, 0, 0, 0] / (2 * variance),  # (3.34)
        unrestricted=unrestricted,
        random_effects=_predict(design, gains, gain[:, -1]),
    )


def _absorb(expansion: Expansion, kernel: Floats) -> tuple[Expansion, Floats]:
    """Replace W by W - W Z kernel Z' W, where Z is the first columns; also give kernel Z' W C.

    The new `second` leaves out the columns of Z. `first` is left for the caller to `_adjust`.
    """
    products, first, second, traces = expansion
    size = len(kernel)
    gain = np.einsum("ijum,jkum->ikum", kernel, products[:size])
    pulled = np.einsum("ijum,ajkum->aikum", kernel, first[:, :size])
    shared = np.einsum("ijum,abijum->abm", kernel, second[:, :, :size, :size])
    square = pulled[:, :, :size]
    traces = traces - 2 * shared + np.einsum("aijum,bjium->abm", square, square)
    second = second - np.einsum("akium,bkjum->abijum", first[:, :size], pulled)
    products = products - np.einsum("kium,kjum->ijum", products[:size], gain)
    return Expansion(products, first, _adjust(second, gain, size), traces), gain


def _adjust(matrices: Floats, gain: Floats, skip: int) -> Floats:
    """Take Z gain from the columns on both sides, leaving out the first `skip` of them."""
    size, gain = len(gain), gain[:, skip:]
    matrices = matrices[..., skip:, :, :] - np.einsum(
        "...ikum,kjum->...ijum", matrices[..., :size, :, :], gain
    )
    return matrices[..., skip:, :, :, :] - np.einsum(
        "kium,...kjum->...ijum", gain, matrices[..., :size, :, :, :]
    )


def _add_directions(expansion: Expansion, size: int) -> Expansion:
    """Add the variances and covariances of the columns just absorbed, and drop those columns."""
    products, first, old_second, old_traces = expansion
    units, old = symmetric_units(size), len(first)
    picked = np.einsum("aij,jkum->aikum", units, products[:size])
    first = np.concatenate([first, np.einsum("kium,akjum->aijum", products[:size], picked)])
    second = np.einsum("akium,bkjum->abijum", picked[:, :, size:], first[:, :size, size:])
    traces = np.einsum("aij,bijum->abm", units, first[:, :size, :size])
    return Expansion(
        products[size:, size:],
        first[:, size:, size:],
        _bordered(old_second, second, second[:, :old].swapaxes(2, 3)),
        _bordered(old_traces, traces, traces[:, :old]),
    )


def _bordered(corner: Floats, rows: Floats, columns: Floats) -> Floats:
    old, size = len(corner), rows.shape[1]
    whole = np.empty((size, *rows.shape[1:]))
    whole[:old, :old], whole[old:], whole[:old, old:] = corner, rows, columns.swapaxes(0, 1)
    return whole


def _predict(design: Design, gains: list[Floats], coefficients: Floats) -> tuple[Floats, ...]:
    """Best linear unbiased predictions, by substituting back from the outermost level inwards."""
    effects: list[Floats] = []
    known = coefficients
    for index in reversed(range(len(gains))):
        gain = gains[index]
        effects.insert(0, gain[:, -1] - np.einsum("ijum,jum->ium", gain[:, :-1], known))
        if index:
            known = np.concatenate([effects[0], np.broadcast_to(known, gain[0, :-1].shape)])
            if (parents := design.stages[index].parents) is not None:
                known = known[:, parents]
    return tuple(effects)
