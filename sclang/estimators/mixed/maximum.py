"""The point of highest likelihood for each member of a batch."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.mixed.algebra import blocks, select, triangle
from sclang.estimators.mixed.design import Design
from sclang.estimators.mixed.deviance import Deviance
from sclang.estimators.mixed.screening import Screened
from sclang.estimators.mixed.search import search

# Numbers held for the members that are searched together, so that slow ones share iterations.
_SEARCHED = 2**21
# A random effect whose SD is below this share of the error SD is on the boundary.
ZERO = 1e-3


class Point(NamedTuple):
    """The error parameters, and each stage's Cholesky factor relative to the error SD."""

    errors: Floats
    factors: list[Floats]


class Maximum(NamedTuple):
    point: Point
    deviance: Floats
    confirmed: Mask


def maximise(design: Design, screened: Screened) -> Maximum:
    """Search for the members that passed screening; the others get NaN."""
    errors, count = design.errors, len(screened.scale)
    size = errors.size + sum(len(triangle(stage.size)[0]) for stage in design.stages)
    found = np.full((size + 1, count), np.nan)
    free, lowest, confirmed = found[:-1], found[-1], np.zeros(count, dtype=bool)
    usable = (screened.failure == 0).nonzero()[0]
    width, series = len(design.columns) + 1, design.present.shape[1]
    each = errors.sets * width * max(design.present.size // 2, width * series)
    for block in blocks(len(usable), each, _SEARCHED):
        members = usable[block]
        deviance = Deviance.of(
            design, select(design.columns, members), select(screened.residuals, members)
        )
        minimum = search(deviance, screened.within_share[members])
        free[:, members], lowest[members], confirmed[members] = minimum
    parameters = errors.constrain(free[: errors.size])
    factors = _factors(design, np.sinh(free[errors.size :]))
    return Maximum(Point(parameters, factors), lowest, confirmed)


def _factors(design: Design, entries: Floats) -> list[Floats]:
    """Each stage's Cholesky factor. Columns that are zero but for the last step are made so."""
    factors = []
    for stage in design.stages:
        rows, columns = triangle(stage.size)
        factor = np.zeros((stage.size, stage.size, entries.shape[1]))
        factor[rows, columns], entries = entries[: len(rows)], entries[len(rows) :]
        factors.append(factor * (np.abs(factor).max(axis=0) >= ZERO))
    return factors
