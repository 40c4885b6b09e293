"""The search for the REML variances, none of which may be negative."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.reliability.likelihood import Likelihood, Point, Summary

_ITERATIONS = 300
# The search ends when a full step would lower the deviance by less than this.
_TOLERANCE = 1e-8
# Where rounding lets no step go down, a point is stationary if it promised less than this.
_STALLED = 1e-3
_LAST_STEP = 1e-3
# The equations lose digits as the residual variance vanishes. It stops at a small share of the
# outcome's variance, unless the deviance is still falling steeply in its logarithm.
_SMALL_RESIDUAL = 1e-6
_LEAST_RESIDUAL = 1e-10
_STEEP = 0.01
_DIFFERENCE = 1e-5
# With few cells the likelihood can have several peaks, and further starts are cheap.
_FEW_CELLS = 200


class Maximum(NamedTuple):
    point: Point
    confirmed: bool


def maximise(likelihood: Likelihood, data: Summary) -> Maximum:
    """The best fit to an outcome of variance 1."""
    point = likelihood.at(np.full(likelihood.size, 1 / likelihood.size), data)
    # This fixed-point step finds each variance's order of magnitude, where Newton's is slow.
    start = np.maximum(point.variances * point.squares / point.traces, 1e-4)
    best = _descend(likelihood, data, start)
    if likelihood.cells < _FEW_CELLS or not best.confirmed:
        for start in np.eye(likelihood.size) + 0.01:
            rival = _descend(likelihood, data, start)
            if rival.point.deviance < best.point.deviance + (-1e-6 if best.confirmed else 1e-6):
                best = rival
    return best


def information(likelihood: Likelihood, data: Summary, point: Point) -> Floats:
    """The information on the variances at their estimate.

    The average information matches the expected one at an interior maximum. At a variance of zero
    it does not, and the expected information is taken as the fall in the traces.
    """
    if point.variances.all():
        return point.curvature / 2
    # Rounding swamps the differences at a residual of almost nothing.
    variances = np.append(point.variances[:-1], max(point.variances[-1], 1e-5))
    traces = likelihood.at(variances, data).traces
    steps = _DIFFERENCE * np.maximum(variances, 1 / traces)
    falls = np.array(
        [traces - likelihood.at(variances + step, data).traces for step in np.diag(steps)]
    )
    falls /= steps[:, None]
    # Of each symmetric pair, keep the one that differences the smaller trace.
    noise = traces / steps[:, None]
    return np.where(noise <= noise.T, falls, falls.T) / 2


def _descend(likelihood: Likelihood, data: Summary, start: Floats) -> Maximum:
    point = likelihood.at(start, data)
    floor, lowest = _SMALL_RESIDUAL, np.zeros(likelihood.size)
    for _ in range(_ITERATIONS):
        gradient, residual = point.traces - point.squares, point.variances[-1]
        if residual < 2 * floor and gradient[-1] * residual > _STEEP:
            floor = _LEAST_RESIDUAL
        # The residual falls by stages, since the deviance can climb steeply near zero.
        lowest[-1] = max(residual / 10, floor)
        ridge = 1e-8 * (np.abs(point.curvature.diagonal()) + point.traces**2 / likelihood.df)
        curvature = point.curvature + np.diag(ridge)
        if not (curvature.diagonal() > 0).all():
            break
        step = _bounded_step(gradient, curvature, lowest - point.variances)
        fall = abs(float(step @ (gradient + curvature @ step / 2)))
        if fall < _TOLERANCE and np.abs(step) @ point.traces < _LAST_STEP * likelihood.df:
            final = np.maximum(point.variances + step, lowest)
            return Maximum(_settled(point, final, floor), True)
        for length in 0.5 ** np.arange(12):
            try:
                trial = likelihood.at(np.maximum(point.variances + length * step, lowest), data)
            except np.linalg.LinAlgError:
                continue
            if trial.deviance < point.deviance:
                break
        else:
            return Maximum(_settled(point, point.variances, floor), fall < _STALLED)
        point = trial
    return Maximum(point, False)


def _settled(point: Point, variances: Floats, floor: float) -> Point:
    """The point with its final variances. A residual at its floor is zero."""
    residual = variances[-1] if variances[-1] > 1.001 * floor else 0.0
    return point._replace(variances=np.append(variances[:-1], residual))


def _bounded_step(gradient: Floats, curvature: Floats, least: Floats) -> Floats:
    """The minimum of the quadratic over steps of at least `least`, by active sets."""
    scale = np.sqrt(curvature.diagonal())
    matrix, slope, bound = curvature / np.outer(scale, scale), gradient / scale, least * scale
    step = np.zeros(len(slope))
    held = (bound >= 0) & (slope > 0)
    for _ in range(10 * len(slope)):
        free = ~held
        move = np.zeros(len(slope))
        move[free] = -np.linalg.solve(matrix[np.ix_(free, free)], (slope + matrix @ step)[free])
        if len(blocked := np.flatnonzero(free & (step + move < bound) & (move < 0))):
            shares = (bound - step)[blocked] / move[blocked]
            step += shares.min() * move
            held[blocked[shares.argmin()]] = True
            continue
        step += move
        pull = np.where(held, slope + matrix @ step, 0)
        if pull.min() >= 0:
            break
        held[pull.argmin()] = False
    return np.where(held, least, step / scale)
