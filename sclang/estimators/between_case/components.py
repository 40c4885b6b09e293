"""The coefficients and variance components of a fit, with time centred where the caller likes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.between_case.hierarchical import HierarchicalFit
from sclang.estimators.between_case.matrices import recentring
from sclang.estimators.between_case.terms import Term, experiment_exposure
from sclang.estimators.estimate import Estimate
from sclang.estimators.mixed.algebra import identity, quietly, symmetric_units, triangle
from sclang.estimators.mixed.model import Information
from sclang.estimators.panel import Level


class VarianceComponents(NamedTuple):
    """Values with standard errors; None where the model has no such parameter.

    `random` holds each pair of terms once, in the model's order; a variance names its term twice.
    `error` and `total` are those of the baseline condition.
    """

    random: dict[tuple[Level, Term, Term], Estimate]
    error: Estimate
    treated_error: Estimate | None
    autocorrelation: Estimate | None
    moving_average: Estimate | None
    total: Estimate


def coefficients(fit: HierarchicalFit, centre: float) -> dict[Term, Estimate]:
    """The fixed effects and their standard errors."""
    weights = recentring(fit.model.fixed, centre - fit.centre)
    estimates = combinations(weights, fit.mixed.coefficients, fit.mixed.coefficient_covariance)
    return dict(zip(fit.model.fixed, estimates, strict=True))


def variance_components(
    fit: HierarchicalFit, centre: float, information: Information
) -> VarianceComponents:
    """Every variance parameter, and the total variance at `centre` without treatment."""
    model, parameters = fit.model, fit.mixed.parameters
    weights = identity(len(parameters)).copy()
    places: dict[tuple[Level, Term, Term], int] = {}
    for level, terms, block in _blocks(fit):
        shift = recentring(terms, centre - fit.centre)
        rows, columns = triangle(len(terms))
        weights[block, block] = (shift @ symmetric_units(len(terms)) @ shift.T)[:, rows, columns].T
        for place, (row, column) in enumerate(zip(rows, columns, strict=True), block.start):
            places[level, terms[column], terms[row]] = place
    total = total_weights(fit, centre, centre, treated=False)
    estimates = combinations(
        np.concatenate([weights, total[None]]),
        parameters,
        fit.mixed.parameter_covariance(information),
    )
    correlation = 1 + model.by_phase
    return VarianceComponents(
        random={key: estimates[place] for key, place in places.items()},
        error=estimates[0],
        treated_error=estimates[1] if model.by_phase else None,
        autocorrelation=estimates[correlation] if model.errors == "ar1" else None,
        moving_average=_moving_average(estimates[correlation]) if model.errors == "ma1" else None,
        total=estimates[-1],
    )


def treated_total_variance(
    fit: HierarchicalFit, start: float, end: float, information: Information
) -> Estimate:
    """The variance of the outcome at B = `end` under treatment since just after A = `start`."""
    weights = total_weights(fit, start, end, treated=True)[None]
    return combinations(weights, fit.mixed.parameters, fit.mixed.parameter_covariance(information))[
        0
    ]


def empirical_bayes(fit: HierarchicalFit, centre: float) -> dict[Level, dict[Term, Floats]]:
    """Each unit's own coefficients, as units by members, at every random level.

    They add to the fixed effects the predictions for the unit and for the units that hold it.
    """
    panel, shift = fit.panel, centre - fit.centre
    fixed = recentring(fit.model.fixed, shift) @ fit.mixed.coefficients
    own = dict(zip(fit.model.fixed, fixed[:, None], strict=True))
    outer = np.zeros(len(panel.case), np.intp)
    levels = {}
    for (level, terms), effects in zip(fit.model.random, fit.mixed.random_effects, strict=True):
        units = panel.units(level)
        parents = outer[units.searchsorted(np.arange(effects.shape[1]))]
        own = {term: values[parents] for term, values in own.items()}
        shifted = np.einsum("ij,jum->ium", recentring(terms, shift), effects)
        for term, effect in zip(terms, shifted, strict=True):
            own[term] = own.get(term, 0) + effect
        levels[level], outer = own, units
    return levels


def total_weights(fit: HierarchicalFit, start: float, end: float, treated: bool) -> Floats:
    """The vector r of (3.26), for one arm of the hypothetical experiment."""
    exposure = experiment_exposure(fit.panel, start, end, fit.centre)
    weights = np.zeros(len(fit.mixed.parameters))
    weights[int(treated and fit.model.by_phase)] = 1
    for _, terms, block in _blocks(fit):
        values = exposure.matrix(terms)[int(treated)]
        weights[block] = symmetric_units(len(terms)) @ values @ values
    return weights


def linear(weights: Floats, values: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Weighted sums of estimates, and their sampling variances."""
    pairs = weights[..., None] * weights[..., None, :]
    flat = covariance.reshape(len(values) ** 2, -1)
    return weights @ values, np.maximum(pairs.reshape(*weights.shape[:-1], -1) @ flat, 0)


def combinations(weights: Floats, values: Floats, covariance: Floats) -> list[Estimate]:
    """An estimate for each row of weights."""
    sums, variances = linear(weights, values, covariance)
    errors = np.sqrt(variances)
    return [Estimate(sums[row], errors[row]) for row in range(len(sums))]


def _blocks(fit: HierarchicalFit) -> list[tuple[Level, Sequence[Term], slice]]:
    """Where each level's covariances are among the engine's parameters, outermost level first."""
    stop = len(fit.mixed.parameters)
    found: list[tuple[Level, Sequence[Term], slice]] = []
    for level, terms in fit.model.random:
        start = stop - len(terms) * (len(terms) + 1) // 2
        found.append((level, terms, slice(start, stop)))
        stop = start
    return found


@quietly
def _moving_average(correlation: Estimate) -> Estimate:
    """Theta from rho = theta / (1 + theta ** 2). Its standard error is infinite at the limits."""
    assert correlation.value is not None and correlation.se is not None
    root = np.sqrt(np.maximum(1 - 4 * correlation.value**2, 0))
    slope = 2 / (root * (1 + root))
    se = np.where(root > 1e-3, slope * correlation.se, np.nan)
    return Estimate(2 * correlation.value / (1 + root), se)
