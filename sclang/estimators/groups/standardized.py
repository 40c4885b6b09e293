"""Hedges' g for two groups, on the scale of the between-case standardised mean difference."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.between_case.effect_size import Ratio, corrected_smd
from sclang.estimators.estimate import Estimate, wald
from sclang.estimators.groups.inputs import ROBUST, Inference, variables
from sclang.estimators.groups.least_squares import ROUNDING, Columns, LinearFit
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure, inferred
from sclang.estimators.groups.two_groups import arm_figures


class Summary(NamedTuple):
    mean: float
    sd: float
    n: float


class Events(NamedTuple):
    events: float
    n: float


def standardized_difference(
    data: Columns,
    outcome: str,
    group: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The difference in means over the pooled SD, which under clusters is the total one.

    Covariates adjust the difference and leave the SD alone, so that g keeps its scale.
    """
    response, columns = variables(data, outcome, group, *covariates)
    supporting = arm_figures(response, group, columns[group])
    fit = inference.regressors(data, {group: columns[group]}).fit(response)
    variance, df = fit.residual_squares / fit.residual_df, float(fit.residual_df)
    if variance**0.5 <= ROUNDING * np.abs(response).max():
        raise GroupError(
            f"`{outcome}` does not vary within the groups of `{group}`, so there is no SD to "
            "standardise by. Report the difference in means."
        )
    adjusted = inference.regressors(data, columns).fit(response) if covariates else fit
    difference = adjusted.coefficient(group, inference.confidence)
    clustered = fit.regressors.cluster is not None and inference.se != "classical"
    if clustered:
        variance, df = _total_variance(fit)
    effect, figures = _hedges(difference, variance, df, inference.confidence)
    if clustered:  # The clusters, not the SD, limit what is known of the difference.
        assert effect.value is not None and effect.se is not None and difference.df is not None
        fewer = wald(effect.value, effect.se, inference.confidence, np.minimum(difference.df, df))
        effect = replace(fewer, cautions=effect.cautions)
    method = "Hedges' g" + " of the ANCOVA difference" * bool(covariates)
    return GroupFit(effect, supporting | figures, inference.describe(method))


def standardized_from_summaries(
    treated: Summary,
    control: Summary,
    *,
    se: Literal["hc2", "classical"] = "hc2",
    confidence: float = 0.95,
) -> GroupFit:
    """The same g as the rows would give, from each group's reported mean, SD and size."""
    for arm, summary in (("treated", treated), ("control", control)):
        _require_count(arm, "n", summary.n, 2)
        if not np.isfinite(summary.mean) or not 0 <= summary.sd < np.inf:
            raise GroupError(
                f"The {arm} group has `mean` {summary.mean:g} and `sd` {summary.sd:g}. Give a "
                "finite mean and an SD of zero or more."
            )
    df = treated.n + control.n - 2
    variance = sum((arm.n - 1) * arm.sd**2 for arm in (treated, control)) / df
    if not variance:
        raise GroupError(
            "Both groups have `sd` 0, so there is no SD to standardise by. Check the reported SDs."
        )
    error = sum((arm.sd**2 if se == "hc2" else variance) / arm.n for arm in (treated, control))
    freedom = df
    if se == "hc2":
        freedom = 1 / sum(
            (arm.sd**2 / arm.n / error) ** 2 / (arm.n - 1) for arm in (treated, control)
        )
    difference = inferred(treated.mean - control.mean, error**0.5, confidence, freedom)
    effect, supporting = _hedges(difference, variance, df, confidence)
    return GroupFit(effect, supporting, Inference(se).describe("Hedges' g from summaries"))


def standardized_from_events(
    treated: Events, control: Events, *, confidence: float = 0.95
) -> GroupFit:
    """The log odds ratio over the SD of the logistic distribution."""
    for arm, (events, n) in (("treated", treated), ("control", control)):
        _require_count(arm, "n", n, 2)
        _require_count(arm, "events", events, 0)
        if events > n:
            raise GroupError(
                f"The {arm} group has {events:g} `events` among an `n` of {n:g}. Count each "
                "person at most once."
            )
    cells = np.array([[events, n - events] for events, n in (treated, control)], dtype=float)
    if not cells.sum(axis=0).all():
        raise GroupError(
            "`events` is none or all in both groups, so their odds cannot be compared. "
            "Leave this outcome out."
        )
    cautions = ["The odds ratio is converted as if a logistic score lay behind the events."]
    if not cells.all():
        cells += 0.5
        cautions.append("A count is zero, so a continuity correction adds 0.5 to all four counts.")
    log_odds = np.log(cells[:, 0] / cells[:, 1])
    ratio, se, unit = log_odds[0] - log_odds[1], np.sqrt((1 / cells).sum()), np.pi / np.sqrt(3)
    return GroupFit(
        cautioned(inferred(ratio / unit, se / unit, confidence), *cautions),
        {("log_odds_ratio", None): inferred(ratio, se, confidence)},
        "standardised log odds ratio",
    )


def _require_count(arm: str, field: str, value: float, least: int) -> None:
    if not (value >= least and float(value).is_integer()):
        raise GroupError(
            f"The {arm} group has `{field}` {value:g}. Give a whole number of at least {least}."
        )


def _hedges(
    difference: Estimate, variance: float, df: float, confidence: float
) -> tuple[Estimate, dict[Key, Estimate]]:
    assert difference.value is not None and difference.se is not None
    if df <= 1:
        raise GroupError(
            "The SD has at most one degree of freedom, where Hedges' correction is undefined. "
            "Report the difference in means."
        )
    ratio = Ratio(difference.value, difference.se, np.array([variance]), np.array([float(df)]))
    effect = cautioned(corrected_smd(ratio, "symmetric", confidence), *difference.cautions)
    if df <= 2:
        effect = cautioned(effect, "With at most 2 degrees of freedom g has no standard error.")
    return effect, {
        ("difference", None): difference,
        ("sd", None): figure(variance**0.5),
        ("uncorrected", None): Estimate(ratio.delta),
    }


def _total_variance(fit: LinearFit) -> tuple[float, float]:
    """The variance within plus between clusters, by moments, and its Satterthwaite df."""
    cluster, df = fit.regressors.cluster, fit.residual_df
    assert cluster is not None
    sizes = np.bincount(cluster)
    sums: Floats = np.array([np.bincount(cluster, column) for column in fit.regressors.basis])
    fitted = np.square(sums).sum(axis=0)
    # The traces of Z'MZ and of its square, for cluster indicators Z and the residual maker M.
    once = (sizes - fitted).sum()
    twice = sizes @ (sizes - 2 * fitted) + np.square(sums @ sums.T).sum()
    squares, totals = fit.residual_squares, np.square(np.bincount(cluster, fit.residuals)).sum()
    between, within = df * totals - once * squares, twice * squares - once * totals
    separable = df * twice - once**2 > 1e-9 * df**2
    share = np.clip(between / (between + within), 0, 1) if separable else 0.0
    mean = (1 - share) * df + share * once
    spread = (1 - share) ** 2 * df + 2 * share * (1 - share) * once + share**2 * twice
    return squares / mean, mean**2 / spread
