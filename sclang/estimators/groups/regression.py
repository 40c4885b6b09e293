"""Slopes and correlations with other columns held fixed, and slopes freed of measurement error."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sclang.estimators.estimate import Estimate, critical_value
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    numbers,
    value_of,
    variables,
    varying,
    without,
)
from sclang.estimators.groups.least_squares import INTERCEPT, Columns
from sclang.estimators.groups.moments import Moments, like_coefficient
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure, listed


def reversal(crude: float, adjusted: float, predictor: str, given: Sequence[str]) -> list[str]:
    """The warning of Simpson's reversal, if it applies."""
    if crude * adjusted >= 0 or min(abs(crude), abs(adjusted)) < 1e-9 * abs(crude - adjusted):
        return []
    return [
        f"Simpson's reversal: the association with `{predictor}` changes sign on holding "
        f"{listed(given)} fixed. Which sign is causal depends on the design, not on these data."
    ]


def slope(
    data: Columns,
    outcome: str,
    predictor: str,
    covariates: Sequence[str] = (),
    *,
    standardized: bool = False,
    inference: Inference = ROBUST,
) -> GroupFit:
    """A least squares slope. The error of a standardised one counts that of the two SDs."""
    response, columns = variables(data, outcome, predictor, *covariates)
    fit, confidence = inference.regressors(data, columns).fit(response), inference.confidence
    # The basis is built in order, so its second column is the centred predictor alone.
    alone = fit.regressors.basis[1] @ (response - response.mean())
    crude, spread = alone * fit.regressors.to_model[1, 1], response.std()
    supporting: dict[Key, Estimate] = {
        ("coefficient", name): fit.coefficient(name, confidence) for name in fit.names
    }
    for name, column in columns.items():
        supporting["standardized_slope", name] = figure(fit[name] * column.std() / spread)
    supporting["unadjusted_slope", None] = figure(crude)
    supporting["r_squared", None] = figure(1 - fit.residual_squares / len(response) / spread**2)
    effect = supporting["coefficient", predictor]
    if standardized:
        moments = Moments({**columns, outcome: response}, fit.regressors)
        raw = moments.slope(outcome, predictor, covariates)
        scaled = moments.standardized(raw, outcome, predictor)
        effect = like_coefficient(moments, scaled, fit, predictor, confidence)
    effect = cautioned(effect, *reversal(crude, fit[predictor], predictor, covariates))
    method = "standardised slope" if standardized else "least squares"
    return GroupFit(effect, supporting, inference.describe(method))


def partial_correlation(
    data: Columns,
    outcome: str,
    predictor: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The interval is formed on Fisher's z; the test is that of the predictor's slope."""
    response, columns = variables(data, outcome, predictor, *covariates)
    fit = inference.regressors(data, columns).fit(response)
    moments = Moments({**columns, outcome: response}, fit.regressors)
    total = moments.covariance(outcome, outcome).value
    left = moments.covariance(outcome, outcome, covariates).value
    if left < 1e-12 * total:
        raise GroupError(
            f"`{outcome}` is collinear with {listed(covariates)}, so nothing is left to correlate "
            f"with `{predictor}`. Leave out the covariate that repeats it."
        )
    partial = moments.correlation(outcome, predictor, covariates)
    effect = like_coefficient(moments, partial, fit, predictor, inference.confidence)
    assert effect.se is not None
    inside = np.clip(partial.value, -1 + 1e-15, 1 - 1e-15)
    margin = critical_value(inference.confidence, effect.df) * effect.se / (1 - inside**2)
    effect = replace(
        effect,
        ci_lower=np.tanh(np.arctanh(inside) - margin),
        ci_upper=np.tanh(np.arctanh(inside) + margin),
        p_value=fit.coefficient(predictor).p_value,
    )
    crude = moments.correlation(outcome, predictor).value
    supporting: dict[Key, Estimate] = {
        ("correlation", None): figure(crude),
        ("semipartial_correlation", None): figure(partial.value * (left / total) ** 0.5),
        ("r_squared", None): figure(1 - fit.residual_squares / len(response) / total),
    }
    effect = cautioned(effect, *reversal(crude, partial.value, predictor, covariates))
    return GroupFit(effect, supporting, inference.describe("partial correlation"))


def errors_in_variables(
    data: Columns,
    outcome: str,
    predictor: str,
    covariates: Sequence[str] = (),
    *,
    reliability: Mapping[str, float | str],
    inference: Inference = ROBUST,
) -> GroupFit:
    """The slope on true scores, for errors that are unrelated to each other and to the outcome.

    A reliability is a declared number, or the name of a second measurement that estimates it.
    """
    repeats = [name for name in reliability.values() if isinstance(name, str)]
    everything = numbers(data, outcome, predictor, *covariates, *repeats)
    response = varying(outcome, everything[outcome])
    columns = without(everything, outcome, *repeats)
    if strangers := [name for name in reliability if name not in columns]:
        raise GroupError(
            f"A reliability is given for {listed(strangers)}, which is not a predictor. "
            f"Give it for {listed(columns)} only."
        )
    fit, confidence = inference.regressors(data, columns).fit(response), inference.confidence
    moments = Moments(everything, fit.regressors)
    noise = {name: moments.noise(name, given) for name, given in reliability.items()}
    moments.require_variance(list(columns), noise)
    supporting: dict[Key, Estimate] = {}
    intercept = response.mean()
    for name, column in columns.items():
        corrected = moments.slope(outcome, name, list(without(columns, name)), noise)
        estimate = like_coefficient(moments, corrected, fit, name, confidence)
        supporting["coefficient", name] = estimate
        supporting["uncorrected_slope", name] = fit.coefficient(name, confidence)
        intercept -= corrected.value * column.mean()
    supporting["coefficient", INTERCEPT] = figure(intercept)
    cautions = []
    for name, variance in noise.items():
        share = figure(1 - variance.value / moments.covariance(name, name).value)
        supporting["reliability", name] = share
        if value_of(share) > 1:
            cautions.append(
                f"The estimated reliability of `{name}` exceeds 1. Check that its second "
                "measurement is on the same scale."
            )
    if not moments.leaves_variance([*columns, outcome], noise):
        cautions.append(
            f"At this reliability the true scores would explain all of `{outcome}` or more, so "
            "the reliability is probably too low and the correction too large."
        )
    effect = cautioned(supporting["coefficient", predictor], *cautions)
    return GroupFit(effect, supporting, inference.describe("errors-in-variables correction"))
