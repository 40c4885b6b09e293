"""The gradual effects model of Swan and Pustejovsky (2018), at its global optimum.

link(mean) = level + impulse x exposure, where each treated occasion adds 1 to the exposure and
each occasion multiplies what came before by the decay, which lies between 0 and 1.
"""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.dependence import AUTOCORRELATED
from sclang.estimators.mixed.algebra import blocks
from sclang.estimators.trends import messages
from sclang.estimators.trends.family import Family
from sclang.estimators.trends.independent import denoised_pearson
from sclang.estimators.trends.result import Report, SeriesFit, refusal, runaway
from sclang.estimators.trends.scoring import cross_product, invert, predict, solve
from sclang.estimators.trends.series import Series

_PARAMETERS = 3
_CELLS_AT_ONCE = 50_000
_MAX_REFINEMENTS = 40
_DECAY_TOLERANCE = 1e-7
_CHI_SQUARE_95 = 3.84
# In standard errors: clearly outside the interval.
_DISTANT = 2.5


class _Profile(NamedTuple):
    """Fits at fixed decays: each column pairs a member of the batch with one decay."""

    member: Integers
    decay: Floats
    coefficients: Floats
    converged: Mask
    height: Floats
    gradient: Floats
    """The derivative of the profile quasi-likelihood `height` with respect to the decay."""

    def take(self, columns: Integers | Mask) -> _Profile:
        return _Profile._make(field[..., columns] for field in self)


def _joined(profiles: list[_Profile]) -> _Profile:
    return _Profile._make(np.concatenate(fields, axis=-1) for fields in zip(*profiles, strict=True))


@np.errstate(all="ignore")
def fit_gradual(
    time: Integers | Floats,
    treated: Mask,
    outcomes: Floats,
    family: Family,
    *,
    follow_up: float,
    confidence: float = 0.95,
) -> SeriesFit:
    """The effect of `follow_up` treated observations in a row. `time` gives only their order."""
    series = Series.ordered(time, treated, outcomes)
    if failure := _layout_failure(series, follow_up):
        return refusal(failure, series.batch, confidence)
    grid = _scan(series, family)
    best = _summit(series, family, grid)
    level, impulse = best.coefficients

    # The third column stands for impulse x decay, which keeps it regular at a zero impulse.
    design = _design(series, best.decay)
    fitted = family.fitted(predict(design[:, :2], best.coefficients), series.outcomes)
    observations = len(series.outcomes)
    dispersion = denoised_pearson(fitted).sum(axis=0) / (observations - 2)
    unscaled = invert(cross_product(design, fitted.weight))
    covariance = unscaled * np.where(dispersion > 0, dispersion, np.nan)
    build_up = _build_up(best.decay, follow_up)
    value = impulse * build_up[0]
    variance = np.einsum("pb,pqb,qb->b", build_up, covariance[1:, 1:], build_up)

    failures = series.outcome_failures(family) | {
        messages.NO_SOLUTION: ~best.converged,
        messages.DECAY_UNIDENTIFIED: _is_flat(grid, series.batch) | np.isnan(unscaled[0, 0]),
    }
    report = Report(failures | runaway(value, variance), confidence)
    df = observations - _PARAMETERS
    effect = report.tested(value, variance, df)
    supporting = {
        "level": report.tested(level, covariance[0, 0], df),
        "decay": report.plain(best.decay, covariance[2, 2] / impulse**2),
        "dispersion": report.plain(dispersion),
        "deviance": report.plain(family.deviance(fitted, series.outcomes)),
    }
    cautions: dict[str, Mask | bool] = {
        messages.EXTRAPOLATED: series.outlasted_by(follow_up, np.arange(len(series.time))),
        messages.NO_VARIATION: dispersion == 0,
        messages.DECAY_AT_LIMIT: (best.decay == 0) | (best.decay == 1),
        messages.RIVAL_DECAY: _has_rival(grid, best, dispersion, follow_up, value, variance),
        AUTOCORRELATED: series.autocorrelated(fitted, _PARAMETERS) & (dispersion > 0),
    }
    return report.fit(effect, supporting, cautions)


def _layout_failure(series: Series, follow_up: float) -> str | None:
    if not 1 <= follow_up < np.inf:
        return messages.BAD_FOLLOW_UP
    too_few = messages.TOO_FEW if len(series.outcomes) <= _PARAMETERS else None
    return series.layout_failure() or too_few


def _accumulate(inputs: Floats, decay: Floats) -> Floats:
    """Solves total[i] = decay x total[i - 1] + inputs[i], doubling the reach at each pass."""
    totals = inputs * np.ones_like(decay)
    reach = 1
    while reach < len(totals):
        totals[reach:] += decay * totals[:-reach]
        decay, reach = decay * decay, 2 * reach
    return totals


def _design(series: Series, decay: Floats) -> Floats:
    """Columns: 1, the exposure, and its derivative with respect to the decay."""
    design = np.zeros((len(series.time), _PARAMETERS, len(decay)))
    design[:, 0] = 1
    design[:, 1] = _accumulate(series.treated[:, None].astype(float), decay)
    design[1:, 2] = _accumulate(design[:-1, 1], decay)
    return design[series.observed]


def _build_up(decay: Floats, follow_up: float) -> Floats:
    """The exposure after `follow_up` treated occasions, and its derivative."""
    exposure = (1 - decay**follow_up) / (1 - decay)
    derivative = (exposure - follow_up * decay ** (follow_up - 1)) / (1 - decay)
    undecayed = [[follow_up], [follow_up * (follow_up - 1) / 2]]
    return np.where(decay > 1 - _DECAY_TOLERANCE, undecayed, [exposure, derivative])


def _profile(
    series: Series, family: Family, member: Integers, decay: Floats, start: Floats
) -> _Profile:
    parts = []
    for part in blocks(len(member), len(series.time), _CELLS_AT_ONCE):
        design, outcomes = _design(series, decay[part]), series.outcomes[:, member[part]]
        coefficients, converged = solve(design[:, :2], outcomes, family, start[:, part])
        fitted = family.fitted(predict(design[:, :2], coefficients), outcomes)
        height = family.quasi_likelihood(fitted, outcomes).sum(axis=0)
        gradient = coefficients[1] * (fitted.score * design[:, 2]).sum(axis=0)
        parts.append(_Profile(member[part], decay[part], coefficients, converged, height, gradient))
    return _joined(parts)


def _decay_grid(occasions: int) -> Floats:
    """Even steps, then finer ones towards 1 until the memory outlasts the series."""
    remainders = 0.2 * 0.7 ** np.arange(np.log(occasions) / -np.log(0.7))
    return np.concatenate([np.arange(0, 0.79, 0.05), 1 - remainders, [1]])


def _scan(series: Series, family: Family) -> _Profile:
    decays = _decay_grid(len(series.time))
    member = np.repeat(np.arange(series.batch), len(decays))
    level = family.predictor(series.outcomes.mean(axis=0))[member]
    start = np.array([level, np.zeros_like(level)])
    return _profile(series, family, member, np.tile(decays, series.batch), start)


def _is_flat(grid: _Profile, batch: int) -> Mask:
    heights = grid.height.reshape(batch, -1)
    return np.ptp(heights, axis=1) <= 1e-12 * np.abs(heights).max(axis=1)


def _summit(series: Series, family: Family, grid: _Profile) -> _Profile:
    """Finds every local optimum that the grid reveals, and keeps each member's highest."""
    rising = grid.gradient > 0
    at_limit = (grid.decay == 0) & ~rising | (grid.decay == 1) & rising
    turning = np.flatnonzero(rising[:-1] & ~rising[1:] & (grid.decay[:-1] < 1))
    interior = _refine(series, family, grid.take(turning), grid.take(turning + 1))
    peaks = _joined([grid.take(at_limit), *interior])
    order = np.lexsort((-np.nan_to_num(peaks.height, nan=-np.inf), peaks.member))
    return peaks.take(order[np.searchsorted(peaks.member[order], np.arange(series.batch))])


def _refine(series: Series, family: Family, kept: _Profile, latest: _Profile) -> list[_Profile]:
    """The zero of the gradient within each bracket, by the Anderson-Björck secant method."""
    found = []
    for _ in range(_MAX_REFINEMENTS):
        share = np.nan_to_num(latest.gradient / (latest.gradient - kept.gradient))
        move = share * (kept.decay - latest.decay)
        moving = np.abs(move) > _DECAY_TOLERANCE * (1.001 - latest.decay)
        if not moving.any():
            break
        if not moving.all():
            found.append(latest.take(~moving))
            kept, latest = kept.take(moving), latest.take(moving)
            share, move = share[moving], move[moving]
        start = latest.coefficients + share * (kept.coefficients - latest.coefficients)
        if family.link == "log" and family.has_ceiling:
            # Interpolated coefficients could put a mean above 1.
            start = np.array(
                [family.predictor(series.outcomes.mean(axis=0))[kept.member], 0 * move]
            )
        trial = _profile(series, family, latest.member, latest.decay + move, start)
        shrinkage = 1 - trial.gradient / latest.gradient
        kept = kept._replace(gradient=kept.gradient * np.where(shrinkage > 0, shrinkage, 0.5))
        crossed = (trial.gradient > 0) != (latest.gradient > 0)
        kept = _Profile._make(np.where(crossed, *pair) for pair in zip(latest, kept, strict=True))
        latest = trial
    return [*found, latest]


def _has_rival(
    grid: _Profile,
    best: _Profile,
    dispersion: Floats,
    follow_up: float,
    value: Floats,
    variance: Floats,
) -> Mask:
    """Whether a decay that the data do not reject gives an effect well outside the interval."""
    shortfall = 2 * (best.height[grid.member] - grid.height) / dispersion[grid.member]
    effects = grid.coefficients[1] * _build_up(grid.decay, follow_up)[0]
    distant = np.abs(effects - value[grid.member]) > _DISTANT * np.sqrt(variance)[grid.member]
    rivals = grid.member[distant & (shortfall < _CHI_SQUARE_95)]
    return np.bincount(rivals, minlength=len(dispersion)) > 0
