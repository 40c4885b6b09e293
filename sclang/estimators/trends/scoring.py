"""Solves the quasi-score equation (6.4) for a batch.

A design is rows x terms x batch, with a batch of one where all members share it.
"""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.mixed import algebra
from sclang.estimators.trends.family import Family, Fitted

_MAX_STEPS = 60
_MAX_HALVINGS = 40
# Newton steps converge quadratically, so the error left after a step this small is its square.
_SETTLED = 1e-6
_SINGULAR = 1e-11


class Solution(NamedTuple):
    """Coefficients (terms x batch). Those that did not converge are the best found."""

    coefficients: Floats
    converged: Mask


def predict(design: Floats, coefficients: Floats) -> Floats:
    return np.einsum("ipb,pb->ib", design, coefficients)


def cross_product(design: Floats, weights: Floats) -> Floats:
    return np.einsum("ipb,iqb->pqb", design * weights[:, None], design)


def invert(matrices: Floats) -> Floats:
    """Inverses of positive definite matrices (terms x terms x batch); NaN where singular."""
    inverses, pivots = algebra.invert(matrices)
    regular = (pivots > _SINGULAR * matrices.diagonal().T).all(axis=0)
    return np.where(regular, inverses, np.nan)


def solve(
    design: Floats, outcomes: Floats, family: Family, start: Floats, precision: Floats | None = None
) -> Solution:
    """Newton's method with step halving. `precision` weights each observation.

    Convergence is judged on the predictor and not on the quasi-likelihood: where no finite
    estimate exists the quasi-likelihood levels off, but the steps do not shrink.
    """
    solution = Solution(start.copy(), np.zeros(start.shape[1], dtype=bool))
    members = np.arange(start.shape[1])
    weights = np.ones((1, len(members))) if precision is None else precision
    coefficients = start
    fitted, height = _evaluate(design, outcomes, family, coefficients, weights)
    for _ in range(_MAX_STEPS):
        gradient = np.einsum("ipb,ib->pb", design, weights * fitted.score)
        step = predict(invert(cross_product(design, weights * family.curvature(fitted))), gradient)
        size = np.abs(predict(design, step)).max(axis=0)
        settled = size < _SETTLED
        moving = np.isfinite(size) & ~settled
        if not moving.all():
            solution.coefficients[:, members[settled]] += step[:, settled]
            solution.converged[members[settled]] = True
            members, height = members[moving], height[moving]
            design = design if design.shape[-1] == 1 else design[..., moving]
            outcomes, weights = outcomes[:, moving], weights[:, moving]
            coefficients, step = coefficients[:, moving], step[:, moving]
        if not len(members):
            break
        floor = height - 1e-12 * np.abs(height)
        for _ in range(_MAX_HALVINGS):
            fitted, height = _evaluate(design, outcomes, family, coefficients + step, weights)
            climbed = height >= floor
            if climbed.all():
                break
            step = np.where(climbed, step, step / 2)
        coefficients = coefficients + step
        solution.coefficients[:, members] = coefficients
    return solution


def _evaluate(
    design: Floats, outcomes: Floats, family: Family, coefficients: Floats, weights: Floats
) -> tuple[Fitted, Floats]:
    fitted = family.fitted(predict(design, coefficients), outcomes)
    return fitted, (weights * family.quasi_likelihood(fitted, outcomes)).sum(axis=0)
