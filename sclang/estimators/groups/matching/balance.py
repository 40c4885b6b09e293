"""Balance and overlap, which stand beside every adjusted estimate."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.least_squares import INTERCEPT, ROUNDING
from sclang.estimators.groups.matching.propensity import Among, Propensity
from sclang.estimators.groups.result import GroupFit, Key, cautioned, figure, listed

_IMBALANCE = 0.25
_BIAS_IN_ERRORS = 0.5
_OUTSIDE = 0.1
_EFFECTIVE_SHARE = 0.1


@dataclass(frozen=True)
class AdjustedFit(GroupFit):
    """The effect is the difference in means under `weights`, plus any `bias_correction`.

    Each arm's weights add up to the number of rows that the effect is among. Unused rows have 0.
    """

    weights: Floats


def adjusted(
    model: Propensity,
    outcome: Floats,
    among: Among,
    weights: Floats,
    effect: Estimate,
    own: Mapping[Key, Estimate],
    method: str,
    corrected: bool = False,
) -> AdjustedFit:
    """An estimate with the balance and overlap that its weights achieve, and their cautions.

    An estimate that is `corrected` by regression already allows for the remaining bias.
    """
    balance, imbalance = _balance(model, weights)
    overlap, scarcity = _overlap(model, among, weights)
    supporting = {
        **own,
        **balance,
        **overlap,
        ("propensity_deviance", None): figure(model.deviance),
    }
    for name, coefficient in zip((INTERCEPT, *model.names), model.coefficients, strict=True):
        supporting["propensity_coefficient", name] = figure(coefficient)
    bias = _remaining_bias(model, outcome, weights)
    supporting["remaining_bias", None] = figure(bias)
    assert effect.se is not None
    if effect.se[0] <= ROUNDING * np.abs(outcome).max():
        scarcity.append(
            "The outcome shows no variation among the rows compared, so the interval has no "
            "width and understates the uncertainty. Check the outcome column."
        )
    elif not corrected and abs(bias) > _BIAS_IN_ERRORS * effect.se[0]:
        imbalance.append(
            "The arms still differ in propensity by enough to bias the estimate by over half its "
            "standard error, which the interval does not allow for. Compare `adjust = ancova`, "
            "or use more subclasses if these are subclasses."
        )
    return AdjustedFit(cautioned(effect, *imbalance, *scarcity), supporting, method, weights)


def target(among: Among) -> str:
    return "among the treated" if among == "treated" else "among everyone"


def _balance(model: Propensity, weights: Floats) -> tuple[dict[Key, Estimate], list[str]]:
    treated = model.treated
    contrasts = np.array(
        [
            each * np.where(treated, 1 / (each @ treated), -1 / (each @ ~treated))
            for each in (np.ones(len(weights)), weights)
        ]
    )
    rows = np.flatnonzero(treated)
    figures: dict[Key, Estimate] = {}
    unbalanced = []
    for name, values in zip(model.names, model.covariates, strict=True):
        ones = values[rows]
        low, high = values.min(), values.max()
        binary = ((values == low) | (values == high)).all()
        spread = (ones if ones.min() < ones.max() else values).std(ddof=0 if binary else 1)
        before, after = contrasts @ (values - low) / spread
        figures["imbalance_before", name] = figure(before)
        figures["imbalance_after", name] = figure(after)
        if abs(after) > _IMBALANCE:
            unbalanced.append(name)
    if not unbalanced:
        return figures, []
    return figures, [
        f"After adjustment the arms still differ by more than {_IMBALANCE} standard deviations in "
        f"{listed(unbalanced)}, so the estimate may be biased. Try another adjustment."
    ]


def _remaining_bias(model: Propensity, outcome: Floats, weights: Floats) -> float:
    """The arms' remaining gap in log odds, times the outcome's slope on them within arms."""
    arm, log_odds = model.treated.astype(np.intp), model.log_odds
    centred = log_odds - (np.bincount(arm, log_odds) / np.bincount(arm))[arm]
    if (spread := centred @ centred) < 1e-12:
        return 0.0
    means = np.bincount(arm, weights * log_odds) / np.bincount(arm, weights)
    return float((means[1] - means[0]) * (centred @ outcome) / spread)


def _overlap(
    model: Propensity, among: Among, weights: Floats
) -> tuple[dict[Key, Estimate], list[str]]:
    figures: dict[Key, Estimate] = {}
    cautions = []
    for arm, rows in (("treated", model.treated), ("control", ~model.treated)):
        own, other, carried = model.score[rows], model.score[~rows], weights[rows]
        outside = int(np.count_nonzero((own < other.min()) | (own > other.max())))
        effective = carried.sum() ** 2 / (carried @ carried)
        figures["rows", arm] = figure(len(own))
        figures["effective_rows", arm] = figure(effective)
        figures["outside_overlap", arm] = figure(outside)
        figures["mean_propensity", arm] = figure(carried @ own / carried.sum())
        figures["lowest_propensity", arm] = figure(own.min())
        figures["highest_propensity", arm] = figure(own.max())
        if outside > _OUTSIDE * len(own) and (arm == "treated" or among == "everyone"):
            cautions.append(
                f"Over {_OUTSIDE:.0%} of the {arm} rows have a propensity outside the range of the "
                f"other arm of `{model.group}`, so part of the effect is extrapolated."
            )
        if effective < _EFFECTIVE_SHARE * min(len(own), len(other)):
            cautions.append(
                f"A few {arm} rows carry most of the weight, so the estimate is unstable and its "
                "interval may be too narrow."
            )
    return figures, cautions
