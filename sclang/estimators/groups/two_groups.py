"""The difference between two groups, and the ways of adjusting it for a pretest."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate, wald
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    arms,
    numbers,
    probe,
    rejects,
    value_of,
    variables,
    without,
)
from sclang.estimators.groups.least_squares import Columns, LinearFit, Regressors
from sclang.estimators.groups.moments import Moments, Smooth, like_coefficient
from sclang.estimators.groups.regression import reversal
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure

type Adjustment = Literal[
    "none", "gain", "ancova", "reliability_corrected", "validity_corrected", "belson"
]
type Population = Literal["within_group", "total_sample"]

_NAMES = {
    "none": "difference in means",
    "gain": "difference in gains",
    "ancova": "ANCOVA",
    "reliability_corrected": "reliability-corrected ANCOVA",
    "validity_corrected": "validity-corrected ANCOVA",
    "belson": "Belson's adjustment",
}


def group_difference(regressors: Regressors, values: Floats, confidence: float) -> Estimate:
    """The slope of the first column, a group. Alone and under HC2, this is Welch's test."""
    fit = regressors.fit(values)
    estimate = fit.coefficient(regressors.names[1], confidence)
    if regressors.se != "hc2" or regressors.cluster is not None or len(regressors.names) > 2:
        return estimate
    assert estimate.value is not None and estimate.se is not None
    if not estimate.se[0] > 0:
        return estimate
    treated, squares = regressors.basis[1] > 0, fit.residuals**2
    count = np.count_nonzero(treated)
    sizes = np.array([count, len(values) - count])
    parts = np.array([squares @ treated, squares @ ~treated]) / sizes / (sizes - 1)
    df = 1 / (np.square(parts / parts.sum()) / (sizes - 1)).sum(keepdims=True)
    return replace(wald(estimate.value, estimate.se, confidence, df), cautions=estimate.cautions)


def arm_figures(response: Floats, group: str, column: Floats) -> dict[Key, Estimate]:
    count = np.count_nonzero(arms(group, column))
    rest = len(column) - count
    return {
        ("mean", "treated"): figure(response @ column / count),
        ("mean", "control"): figure(response @ (1 - column) / rest),
        ("n", "treated"): figure(count),
        ("n", "control"): figure(rest),
    }


def difference_in_means(
    data: Columns,
    outcome: str,
    group: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """Treated minus control, with any covariates held fixed by least squares."""
    response, columns = variables(data, outcome, group, *covariates)
    supporting, confidence = arm_figures(response, group, columns[group]), inference.confidence
    effect = group_difference(inference.regressors(data, columns), response, confidence)
    if covariates:
        alone = inference.regressors(data, {group: columns[group]})
        for name in covariates:
            supporting["imbalance", name] = group_difference(alone, columns[name], confidence)
        crude = supporting["unadjusted", None] = group_difference(alone, response, confidence)
        effect = cautioned(effect, *reversal(value_of(crude), value_of(effect), group, covariates))
    return GroupFit(
        effect, supporting, inference.describe(_NAMES["ancova" if covariates else "none"])
    )


def adjusted_difference(
    data: Columns,
    outcome: str,
    group: str,
    pretest: str,
    covariates: Sequence[str] = (),
    *,
    adjust: Adjustment = "ancova",
    reliability: float | str | None = None,
    population: Population = "within_group",
    inference: Inference = ROBUST,
) -> GroupFit:
    """The outcome difference less a slope times the pretest difference; `adjust` picks the slope.

    `reliability` is a number or the name of a second pretest. `population` is where that
    reliability, or the validity correction's correlation, is taken.
    """
    response, columns = variables(data, outcome, group, pretest, *covariates)
    supporting, confidence = arm_figures(response, group, columns[group]), inference.confidence
    before = columns[pretest]
    plain = inference.regressors(data, without(columns, pretest))
    gain = group_difference(plain, response - before, confidence)
    supporting["pretest_difference", None] = group_difference(plain, before, confidence)
    supporting["slope_difference", None] = probe(
        lambda: (
            _separate_lines(data, columns, [pretest], inference)
            .fit(response)
            .coefficient(f"{group} x {pretest}", confidence)
        )
    )
    cautions = []
    if adjust in ("none", "gain"):
        effect = gain if adjust == "gain" else group_difference(plain, response, confidence)
        slope = float(adjust == "gain")
    elif adjust == "belson":
        fit = _separate_lines(data, columns, [pretest, *covariates], inference).fit(response)
        effect, slope = fit.coefficient(group, confidence), fit[pretest]
    else:
        fit = inference.regressors(data, columns).fit(response)
        effect, slope = fit.coefficient(group, confidence), fit[pretest]
        if value_of(effect) * value_of(gain) < 0:
            cautions.append(
                f"Lord's paradox: ANCOVA and gain scores disagree in sign, because the groups "
                f"differ on `{pretest}`. Only the way groups were formed can say which is right."
            )
        if rejects(supporting["slope_difference", None], confidence):
            cautions.append(
                f"The groups' slopes on `{pretest}` differ, so the effect depends on it. "
                "See `conditional_effect`."
            )
        if adjust != "ancova":
            repeat = [reliability] if isinstance(reliability, str) else []
            moments = Moments(numbers(data, *columns, outcome, *repeat), fit.regressors)
            within = population == "within_group"
            if adjust == "reliability_corrected":
                given = [group] if within else []
                corrected = _true_score_slope(moments, fit, outcome, reliability, given)
            else:
                given = [group, *covariates] if within else []
                corrected, correlation = _validity_slope(moments, fit, outcome, given)
                supporting["correlation", None] = figure(correlation)
            difference = moments.slope(outcome, group, covariates)
            difference -= corrected * moments.slope(pretest, group, covariates)
            effect = like_coefficient(moments, difference, fit, group, confidence)
            slope = corrected.value
    supporting["slope", None] = figure(slope)
    return GroupFit(cautioned(effect, *cautions), supporting, inference.describe(_NAMES[adjust]))


def _separate_lines(
    data: Columns, columns: Columns, names: Sequence[str], inference: Inference
) -> Regressors:
    """Each group has its own slopes on `names`, and the group's is the gap at the treated mean."""
    group, treated = next(iter(columns.items()))
    products = {
        f"{group} x {name}": treated * (columns[name] - columns[name] @ treated / treated.sum())
        for name in names
    }
    return inference.regressors(data, {**columns, **products})


def _true_score_slope(
    moments: Moments,
    fit: LinearFit,
    outcome: str,
    reliability: float | str | None,
    given: list[str],
) -> Smooth:
    _, group, pretest, *covariates = fit.names
    if reliability is None:
        raise GroupError(
            f"The correction needs the reliability of `{pretest}`. Declare it, or name a second "
            "measurement of the pretest."
        )
    noise = {pretest: moments.noise(pretest, reliability, given)}
    moments.require_variance(fit.names[1:], noise)
    return moments.slope(outcome, pretest, [group, *covariates], noise)


def _validity_slope(
    moments: Moments, fit: LinearFit, outcome: str, given: list[str]
) -> tuple[Smooth, float]:
    _, group, pretest, *covariates = fit.names
    spread = moments.covariance(outcome, outcome).value * moments.covariance(pretest, pretest).value
    if abs(moments.covariance(outcome, pretest, given).value) < 1e-10 * spread**0.5:
        raise GroupError(
            f"`{pretest}` is uncorrelated with `{outcome}`, and the validity correction divides "
            "by that correlation. Use another adjustment."
        )
    correlation = moments.correlation(outcome, pretest, given)
    return moments.slope(outcome, pretest, [group, *covariates]) / correlation, correlation.value
