"""Where to start, so that the maximum found is the highest one."""

from functools import cache
from itertools import product

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.mixed.algebra import triangle
from sclang.estimators.mixed.deviance import Deviance
from sclang.estimators.mixed.newton import Minimum, minimise


def search(deviance: Deviance, within_share: Floats) -> Minimum:
    design = deviance.design
    noise = 2e-15 * design.rows / within_share
    errors = _error_grid(design.errors.by_phase, design.errors.correlation.starts)
    factors = _factor_grid(tuple(stage.size for stage in design.stages))
    values = deviance.crossed(errors[:, :, None, None], factors[:, None, :, None])
    values = np.where(np.isnan(values), np.inf, values)
    best = values.reshape(-1, len(noise)).argmin(axis=0)
    row, column = np.divmod(best, factors.shape[1])
    return minimise(deviance, np.concatenate([errors[:, row], factors[:, column]]), noise)


@cache
def _error_grid(by_phase: bool, correlations: tuple[float, ...]) -> Floats:
    axes = [axis for axis in ((-1.0, 0.0, 1.0) * by_phase, correlations) if axis]
    return np.array(list(product(*axes))).T


@cache
def _factor_grid(sizes: tuple[int, ...]) -> Floats:
    diagonal = [
        row == column for size in sizes for row, column in zip(*triangle(size), strict=True)
    ]
    return np.outer(diagonal, [0.1, 0.4, 0.8, 1.3, 2.0])
