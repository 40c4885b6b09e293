"""Trend models with latent AR(1) dependence (Pustejovsky, 2013, sections 6.2 and 6.3)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed.algebra import blocks
from sclang.estimators.trends import messages
from sclang.estimators.trends.family import Family
from sclang.estimators.trends.independent import (
    DISPERSION_NAMES,
    Dispersion,
    IndependentFit,
    fit_independent,
)
from sclang.estimators.trends.latent_covariance import Block, on_whole_steps, split
from sclang.estimators.trends.mean_model import MeanModel
from sclang.estimators.trends.pseudo_likelihood import LARGEST_AUTOCORRELATION, PseudoLikelihood
from sclang.estimators.trends.result import Report, SeriesFit, refusal, runaway
from sclang.estimators.trends.scoring import invert, predict
from sclang.estimators.trends.series import Series

_MAX_ALTERNATIONS = 100
_MEMBERS_AT_ONCE = 200
_SETTLED = 1e-5
_ZERO_COORDINATE = 1e-3
# Section 6.3.3 needed this many observations with one mean term; each term hides some dependence.
_ADEQUATE_LENGTH = 24


@dataclass(frozen=True)
class _Problem:
    series: Series
    family: Family
    independent: IndependentFit
    blocks: list[Block]

    def around(self, members: Integers, coefficients: Floats) -> tuple[PseudoLikelihood, Floats]:
        """The pseudo-likelihood at this mean, and the design on the scale of Pearson residuals."""
        design, groups = self.independent.design, self.independent.groups
        predictor = predict(design, coefficients)
        fitted = self.family.fitted(predictor, self.series.outcomes[:, members])
        scaled = np.moveaxis(design * np.sqrt(fitted.weight)[:, None], -1, 0)
        return PseudoLikelihood.around(self.blocks, groups, self.family, predictor, fitted), scaled


@np.errstate(all="ignore")
def fit_serial(
    time: Integers | Floats,
    treated: Mask,
    outcomes: Floats,
    family: Family,
    model: MeanModel,
    *,
    follow_up: float = 1,
    dispersion: Dispersion = "pooled",
    estimator: Literal["independence", "joint"] = "independence",
    confidence: float = 0.95,
) -> SeriesFit:
    """`independence` keeps the estimate of `fit_trend` and corrects its standard error (6.19).

    `joint` also weights the observations by their estimated covariance: (6.18) and (6.22).
    """
    series = Series.ordered(time, treated, outcomes)
    names = [*DISPERSION_NAMES[dispersion], "latent_variance", "autocorrelation"]
    df = len(series.outcomes) - len(model.terms)
    too_few = messages.TOO_FEW if df < len(names) else None
    uneven = None if on_whole_steps(series.time[series.observed]) else messages.UNEVEN_TIME
    if failure := model.layout_failure(series, follow_up) or too_few or uneven:
        return refusal(failure, series.batch, confidence)
    independent, failures = fit_independent(series, family, model, dispersion)
    failures[messages.TOO_FEW] = np.isnan(independent.dispersions.sum(axis=0))
    failures[messages.SERIAL_WITHOUT_VARIATION] = (independent.dispersions == 0).any(axis=0)
    problem = _Problem(series, family, independent, split(series.time[series.observed]))

    contrasts = model.contrasts(follow_up)
    values, variances = np.full((2, len(contrasts), series.batch), np.nan)
    parameters = np.full((len(names), series.batch), np.nan)
    members = np.flatnonzero(~Report(failures, confidence).failed)
    for run in blocks(len(members), 1, _MEMBERS_AT_ONCE):
        part = members[run]
        values[:, part], variances[:, part], parameters[:, part] = _estimate(
            problem, part, contrasts, estimator == "joint"
        )
    unsettled = messages.JOINT_UNSETTLED if estimator == "joint" else messages.SERIAL_UNSETTLED
    failures[unsettled] = ~(variances[0] > 0)
    report = Report(failures | runaway(values[0], variances[0]), confidence)

    effect, *terms = (report.tested(*pair, df) for pair in zip(values, variances, strict=True))
    supporting = dict(zip(model.terms, terms, strict=True))
    supporting |= zip(names, map(report.plain, parameters), strict=True)
    spare = len(series.outcomes) / (_ADEQUATE_LENGTH * len(model.terms))
    persistent = spare * (1 - parameters[-1]) < 1 + parameters[-1]
    cautions: dict[str, Mask | bool] = {
        messages.EXTRAPOLATED: model.extrapolates(series, follow_up),
        messages.NO_LATENT_VARIANCE: parameters[-2] == 0,
        messages.AUTOCORRELATION_AT_LIMIT: np.abs(parameters[-1]) > LARGEST_AUTOCORRELATION - 1e-5,
        messages.SHORT_FOR_SERIAL: spare < 1,
        messages.PERSISTENT: persistent & (spare >= 1),
    }
    return report.fit(effect, supporting, cautions)


def _estimate(
    problem: _Problem, members: Integers, contrasts: Floats, joint: bool
) -> tuple[Floats, Floats, Floats]:
    """The contrasts, their variances (NaN without convergence) and the covariance parameters."""
    own = np.arange(len(members))
    coefficients = problem.independent.coefficients[:, members]
    likelihood, design = problem.around(members, coefficients)
    points, converged = likelihood.search(own)
    if joint:
        coefficients, points, converged = _alternate(problem, members, coefficients, points)
        likelihood, design = problem.around(members, coefficients)
        _, covariance = _generalised_step(likelihood, design, points)
        variances = np.einsum("cp,pqb,cq->cb", contrasts, covariance, contrasts)
    else:
        influence = np.moveaxis(contrasts @ problem.independent.influence[..., members], -1, 0)
        variances = likelihood.covariance(own, points).of_sums(influence).T

    vanished = np.abs(points) < _ZERO_COORDINATE
    vanished[:, -1] = False
    dispersions, variance, autocorrelation = likelihood.parameters(own, points * ~vanished)
    parameters = np.vstack([dispersions.T, variance, np.where(variance, autocorrelation, np.nan)])
    return contrasts @ coefficients, np.where(converged, variances, np.nan), parameters


def _generalised_step(
    likelihood: PseudoLikelihood, design: Floats, points: Floats
) -> tuple[Floats, Floats]:
    """One scoring step towards the root of (6.18), and the covariance (6.22)."""
    columns = np.concatenate([design, likelihood.pearson[..., None]], axis=-1)
    whitened, _ = likelihood.covariance(np.arange(len(points)), points).whiten(columns)
    products = np.moveaxis(whitened.mT @ whitened, 0, -1)
    covariance = invert(products[:-1, :-1])
    return predict(covariance, products[:-1, -1]), covariance


def _alternate(
    problem: _Problem, members: Integers, coefficients: Floats, points: Floats
) -> tuple[Floats, Floats, Mask]:
    """Solves (6.18) and (6.20) in turn until the mean stops moving."""
    coefficients, points = coefficients.copy(), points.copy()
    converged = np.zeros(len(members), dtype=bool)
    active = np.arange(len(members))
    for _ in range(_MAX_ALTERNATIONS):
        likelihood, design = problem.around(members[active], coefficients[:, active])
        points[active], _, descended = likelihood.descend(np.arange(len(active)), points[active])
        step, _ = _generalised_step(likelihood, design, points[active])
        size = np.abs(predict(problem.independent.design, step)).max(axis=0)
        converged[active] = descended & (size < _SETTLED)
        moving = np.isfinite(size) & (size >= _SETTLED)
        active = active[moving]
        if not len(active):
            break
        coefficients[:, active] += (step / np.maximum(size, 1))[:, moving]
    return coefficients, points, converged
