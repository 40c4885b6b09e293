"""Newton's method on many problems at once, which stops only at a confirmed minimum."""

from typing import NamedTuple, Protocol

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed.algebra import eliminate
from sclang.estimators.mixed.differences import stencil

_ITERATIONS = 200
_LONGEST_STEP = 1.0
# A point is stationary when a full step would lower the deviance by less than this.
_TOLERANCE = 1e-7
# Where rounding lets no step go down, a point is stationary if it promised less than this.
_STALLED = 1e-3
# A step shorter than this is the last, since the error that it leaves is about its square.
_LAST_STEP = 1e-3
# Curvature closer to zero than this is taken as flat.
_FLAT = 1e-4
# The least move along negative curvature.
_ESCAPE = 0.2
_CAREFUL_SPACING = 5e-4


class Objective(Protocol):
    """Minus twice a log likelihood, for each member of a batch."""

    def at(self, points: Floats) -> Floats:
        """The values at (parameter, point, member)."""

    def only(self, members: Integers) -> Objective:
        """The same for some of the members."""


class Minimum(NamedTuple):
    point: Floats
    value: Floats
    confirmed: Mask


def minimise(deviance: Objective, start: Floats, noise: Floats, careful: bool = False) -> Minimum:
    """Descend from (parameter, member). `noise` is the rounding error of each deviance.

    One stacked evaluation gives the value, gradient and Hessian at a trial point. A trial that
    is no better is shortened, and members leave the batch as they finish. A `careful` descent
    takes closer and balanced differences, which can follow a narrow valley.
    """
    around = stencil(len(start), careful)
    count = start.shape[1]
    found = Minimum(start.copy(), np.full(count, np.inf), np.zeros(count, dtype=bool))
    members = np.arange(count)
    point, value, stationary = found.point, found.value, found.confirmed
    step = np.zeros(start.shape)
    spacing, tolerance = np.cbrt(noise), np.maximum(noise, _TOLERANCE)
    if careful:
        spacing = np.minimum(spacing, _CAREFUL_SPACING)
    for _ in range(_ITERATIONS):
        trial = point + step
        values = deviance.at(trial[:, None] + around.offsets[..., None] * spacing)
        derivatives = around.augmented @ (values - values[0])
        better = (values[0] < value) & np.isfinite(values.sum(axis=0))
        proposal, fall, convex = _newton_step(derivatives, spacing, better)
        level = fall < tolerance
        short = np.maximum(np.abs(proposal).max(axis=0, initial=0), fall) < _LAST_STEP
        settled = better & convex & (level | short)
        if np.count_nonzero(better) == len(better):
            point, value, step, stationary = trial, values[0], proposal, fall < _STALLED
            done = settled
        else:
            point, value = np.where(better, trial, point), np.where(better, values[0], value)
            step = np.where(better, proposal, step / 4)
            stationary = np.where(better, fall < _STALLED, stationary)
            # Curvature that looked negative was not, if no step along it goes down.
            done = settled | ~better & ~(np.abs(step).max(axis=0) > spacing**1.5)
        if not np.count_nonzero(done):
            continue
        finished = members[done]
        found.point[:, finished] = np.where(settled, point + step, point)[:, done]
        found.value[finished] = np.where(settled, value - fall, value)[done]
        found.confirmed[finished] = (settled | stationary)[done]
        if len(finished) == len(members):
            return found
        left = (~done).nonzero()[0]
        deviance, point, step = deviance.only(left), point[:, left], step[:, left]
        members, value, stationary = members[left], value[left], stationary[left]
        spacing, tolerance = spacing[left], tolerance[left]
    found.point[:, members], found.value[members] = point, value
    return found


def _newton_step(derivatives: Floats, spacing: Floats, wanted: Mask) -> tuple[Floats, Floats, Mask]:
    """A step downhill, the fall that it promises, and whether no curvature is negative.

    `derivatives` is [Hessian | gradient] with the spacing as the unit of length.
    """
    solution, pivots = eliminate(derivatives)
    fall = (solution[:, 0] * derivatives[:, -1]).sum(axis=0) / 2
    step = solution[:, 0] * -spacing
    convex = np.logical_and.reduce((pivots > _FLAT * spacing**2) & (np.abs(step) < _LONGEST_STEP))
    if len(hard := (wanted & ~convex).nonzero()[0]):
        slopes = derivatives[..., hard] / spacing[hard]
        guarded = _guarded_step(slopes[:, -1], slopes[:, :-1] / spacing[hard])
        step[:, hard], fall[hard], convex[hard] = guarded
    return step, fall, convex


def _guarded_step(gradient: Floats, hessian: Floats) -> tuple[Floats, Floats, Mask]:
    """The same, with the curvature made positive and the step limited along each axis."""
    curvature, axes = np.linalg.eigh(hessian.T)
    slope = np.einsum("mij,im->mj", axes, gradient)
    length = np.abs(slope) / np.maximum(np.abs(curvature), _FLAT)
    fall = (np.abs(slope) * length).sum(axis=1) / 2
    # A variance of zero is always stationary, so a saddle must be left on purpose.
    concave = curvature < -_FLAT
    length = np.maximum(length, _ESCAPE * concave)
    length = np.minimum(length, _LONGEST_STEP)
    return np.einsum("mij,mj->im", axes, np.copysign(length, -slope)), fall, ~concave[:, 0]
