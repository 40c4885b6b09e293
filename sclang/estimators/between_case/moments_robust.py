"""The robust moment estimator of Pustejovsky (2013, section 7.1), for trends and random slopes."""

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.moments_covariance import (
    Moments,
    correlations,
    lag_sums,
    squared_form_trace,
)
from sclang.estimators.between_case.moments_layout import Groups, MomentLayoutError, Obstacle, Runs
from sclang.estimators.between_case.moments_regression import (
    CaseRegression,
    column_lengths,
    decomposed,
    products,
    reproduces,
    working_covariance,
)
from sclang.estimators.between_case.terms import (
    HierarchicalModel,
    experiment_exposure,
    observed_exposure,
)
from sclang.estimators.panel import Panel


def robust_moments(
    panel: Panel,
    cases: Runs,
    clock: Integers,
    outcomes: Floats,
    model: HierarchicalModel,
    start: float,
    end: float,
) -> Moments:
    time = panel.time[panel.observed]
    observed = observed_exposure(panel, time.mean(), model.decay or 0.0)
    experiment = experiment_exposure(panel, start, end, time.mean())
    random_terms = model.random[0][1]
    fixed, random = observed.matrix(model.fixed), observed.matrix(random_terms)
    occasions = np.unique(np.column_stack([clock, fixed, random]), axis=0, return_inverse=True)[1]
    groups = Groups.of(occasions.ravel(), 2)
    leaders = groups.rows[groups.runs.starts]
    at_end = experiment.matrix(random_terms)[:1]
    weights = _group_weights(groups, random[leaders], at_end)

    # An orthonormal basis keeps the working covariance free of the origin and unit of time.
    basis = decomposed(random / column_lengths(random))[0]
    lengths = column_lengths(fixed)
    regression = CaseRegression.of(cases, fixed / lengths, basis)
    effect = np.diff(experiment.matrix(model.fixed), axis=0)[0] / lengths
    contrast = effect @ regression.coefficients
    if not effect.any() or not reproduces(contrast, regression.fixed, effect):
        raise MomentLayoutError(Obstacle.EFFECT)

    working = working_covariance(regression, clock, outcomes, model.errors)
    noise = lag_sums(cases, clock, lambda first, second: [contrast[first] * contrast[second]])
    by_lag = working.within_variance * correlations(
        model.errors, working.autocorrelation, noise.lags
    )
    loadings = np.add.reduceat(contrast[:, None] * basis, cases.starts)

    def covariance(early: Integers, late: Integers, lag: Integers) -> Floats:
        between = products(basis, leaders[early], leaders[late]) @ working.random
        return between + by_lag[noise.lags.searchsorted(lag)]

    each = np.arange(len(leaders))
    variances = covariance(each, each, np.zeros_like(each))
    expected = (weights * (groups.runs.sizes - 1)) @ variances
    trace = squared_form_trace(groups, weights, cases.label, clock, covariance, outcomes.shape[1])
    informative = time[leaders[np.abs(weights) > 1e-9 * np.abs(weights).max()]]
    return Moments(
        numerator=contrast @ outcomes,
        numerator_variance=noise.sums[0] @ by_lag
        + (loadings.T @ loadings).ravel() @ working.random,
        total_variance=groups.weighted_squares(weights, outcomes),
        df=expected**2 / trace,
        autocorrelation=working.autocorrelation,
        within_variance=working.within_variance,
        residual_variance=working.residual_variance,
        extrapolated=model.variance_drifts and not informative.min() <= end <= informative.max(),
    )


def _group_weights(groups: Groups, random: Floats, at_end: Floats) -> Floats:
    """The diagonal of B in (7.6), where W holds each group's degrees of freedom.

    The variance z'Tz + sigma^2 is linear in a constant and the products of the random terms (7.2).
    """
    terms = np.vstack([at_end, random])
    rows = np.arange(len(terms))
    function = np.column_stack([np.ones(len(terms)), products(terms, rows, rows)])
    root_df = np.sqrt(groups.runs.sizes - 1)
    design = function[1:] * root_df[:, None]
    lengths = column_lengths(design)
    design, target = design / lengths, function[0] / lengths
    weights = target @ decomposed(design)[1]
    if not reproduces(weights, design, target):
        raise MomentLayoutError(Obstacle.VARIANCE_FUNCTION)
    return weights / root_df
