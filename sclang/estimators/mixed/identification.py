"""Inverting an information matrix, and judging whether a maximum determines the variances."""

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.mixed.algebra import identity, invert, select
from sclang.estimators.mixed.design import Design
from sclang.estimators.mixed.information import solve
from sclang.estimators.mixed.maximum import Maximum, Point
from sclang.estimators.mixed.model import Failure

# Shares of a parameter's information that the other parameters leave to it. The first is too
# large to be rounding error; the second is none at a moderate point; the third is none anywhere.
_AMPLE = 1e-3
SINGULAR = 1e-8
_LOST = 1e-12
_MODERATE_CORRELATION = 0.3
# Distances of an autocorrelation from 1 or -1: at any maximum, and where a search has failed.
_AT_ONE = 1e-6
_STUCK_NEAR_ONE = 1e-3


def inverse_information(information: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The inverse, and the least pivot as a share of its `reference`."""
    scale = 1 / np.sqrt(reference)
    scale = scale[:, None] * scale
    inverse, pivots = invert(information * scale)
    return inverse * scale, pivots.min(axis=0)


def diagnose(design: Design, residuals: Floats, maximum: Maximum, least_pivot: Floats) -> Integers:
    """A `Failure` for each member, given the least pivot of its information at the maximum.

    At an extreme point a small pivot may be real or may be rounding error, so the design is then
    judged at a moderate point.
    """
    failure = np.where(maximum.confirmed, 0, int(Failure.UNCONFIRMED))
    failure[~(least_pivot > _LOST)] = Failure.UNIDENTIFIED
    if design.model.errors == "ar1":
        room = 1 - np.abs(maximum.point.errors[-1])
        failure[room < np.where(failure, _STUCK_NEAR_ONE, _AT_ONE)] = Failure.PERFECT_CORRELATION
    if len(doubtful := (~(least_pivot > _AMPLE)).nonzero()[0]):
        singular = ~(_moderate_pivot(design, residuals, doubtful) > SINGULAR)
        failure[doubtful[singular]] = Failure.UNIDENTIFIED
    return failure


def _moderate_pivot(design: Design, residuals: Floats, members: Integers) -> Floats:
    errors = np.full((design.errors.size, len(members)), _MODERATE_CORRELATION)
    errors[: design.errors.by_phase] = 1
    factors = [identity(stage.size)[..., None].repeat(len(members), -1) for stage in design.stages]
    columns, residuals = select(design.columns, members), select(residuals, members)
    solution = solve(design, columns, residuals, Point(errors, factors))
    return inverse_information(solution.expected, solution.unrestricted)[1]
