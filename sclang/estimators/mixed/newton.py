"""Newton's method on many problems at once, which stops only at a confirmed minimum."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.mixed.algebra import stencil
from sclang.estimators.mixed.deviance import Deviance

_ITERATIONS = 200
_LONGEST_STEP = 1.0
# A point is stationary when a full step would lower the deviance by less than this.
_TOLERANCE = 1e-7
# Curvature closer to zero than this is taken as flat.
_FLAT = 1e-4


class Minimum(NamedTuple):
    point: Floats
    value: Floats
    confirmed: Mask


def minimise(deviance: Deviance, start: Floats, noise: Floats) -> Minimum:
    """Descend from (parameter, member). `noise` is the rounding error of each deviance.

    One stacked evaluation gives the value, gradient and Hessian at a trial point. A trial that
    is no better is shortened, and members leave the batch as they finish.
    """
    around = stencil(len(start))
    count = start.shape[1]
    found = Minimum(start.copy(), np.full(count, np.inf), np.zeros(count, dtype=bool))
    members = np.arange(count)
    point, value, step = start, np.full(count, np.inf), np.zeros_like(start)
    stationary = np.zeros(count, dtype=bool)
    spacing = np.cbrt(noise)
    tolerance = np.maximum(noise, _TOLERANCE)
    for _ in range(_ITERATIONS):
        trial = point + step
        values = deviance.at(trial[:, None] + around.offsets[..., None] * spacing)
        rises = values - values[0]
        better = (values[0] < value) & np.isfinite(rises.sum(axis=0))
        rises = np.where(better, rises, 0) / spacing
        proposal, gain, convex = _newton_step(
            around.gradient @ rises, around.hessian @ (rises / spacing)
        )
        point = np.where(better, trial, point)
        value = np.where(better, values[0], value)
        step = np.where(better, proposal, step / 4)
        stationary = np.where(better, gain < tolerance, stationary)
        settled = better & stationary & convex
        # Curvature that looked negative was not, if no step along it goes down.
        done = settled | ~better & (np.abs(step).max(axis=0) < spacing**1.5)
        if not done.any():
            continue
        found.point[:, members[done]] = (point + settled * step)[:, done]
        found.value[members[done]] = (value - settled * gain)[done]
        found.confirmed[members[done]] = stationary[done]
        left = (~done).nonzero()[0]
        if not len(left):
            return found
        deviance, point, step = deviance.only(left), point[:, left], step[:, left]
        members, value, stationary = members[left], value[left], stationary[left]
        spacing, tolerance = spacing[left], tolerance[left]
    found.point[:, members], found.value[members] = point, value
    return found


def _newton_step(gradient: Floats, hessian: Floats) -> tuple[Floats, Floats, Mask]:
    """A step downhill, the fall that it promises, and whether no curvature is negative."""
    curvature, axes = np.linalg.eigh(hessian.T)
    slope = np.einsum("mij,im->mj", axes, gradient)
    move = -slope / np.maximum(np.abs(curvature), _FLAT)
    gain = np.einsum("mj,mj->m", slope, move) / -2
    # A variance of zero is always stationary, so a saddle must be left on purpose.
    concave = curvature < -_FLAT
    move = np.where(concave, np.copysign(np.maximum(np.abs(move), 0.2), move), move)
    step = np.einsum(
        "mij,mj->im", axes, np.minimum(np.maximum(move, -_LONGEST_STEP), _LONGEST_STEP)
    )
    return step, gain, ~concave[:, 0]
