"""How much unmeasured confounding would overturn a finding."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate, critical_value
from sclang.estimators.groups.inputs import finite
from sclang.estimators.groups.least_squares import ROUNDING, Columns, least_squares
from sclang.estimators.groups.result import GroupError, GroupFit, Key, figure, inferred, listed

# Pratt's variant ranks the zero differences before it drops them.
type PairTest = Literal["signed_rank", "pratt", "sign"]


def matched_pairs(columns: Columns, difference: str, confidence: float = 0.95) -> GroupFit:
    """Pairs that were matched beforehand: one row each, with treated minus control."""
    differences = finite(columns, difference)
    count = len(differences)
    if count < 2:
        raise GroupError(
            f"`{difference}` holds fewer than two pairs, too few for a standard "
            "error. Use more pairs."
        )
    error = differences.std(ddof=1) / np.sqrt(count)
    effect = inferred(differences.mean(), error, confidence, count - 1)
    return GroupFit(
        effect, sensitivity_of_pairs(differences, confidence), "matched pairs; paired t"
    )


def sensitivity_of_pairs(differences: Floats, confidence: float) -> dict[Key, Estimate]:
    """The signed-rank test in the direction that the ranks favour, at the interval's level."""
    positive, total, squares = _rank_sums(differences, "signed_rank")
    gamma = _critical(max(positive, total - positive), total, squares, (1 - confidence) / 2)
    return {
        ("signed_rank", None): figure(positive),
        ("nonzero_pairs", None): figure(int(np.count_nonzero(differences))),
        ("critical_gamma", None): figure(gamma),
    }


def rosenbaum_bound(differences: Floats, gamma: float, test: PairTest = "signed_rank") -> float:
    """The largest one-sided p for a positive effect, if odds within pairs differ up to `gamma`."""
    if not 1 <= gamma < np.inf:
        raise GroupError(
            f"Gamma is {gamma:g}, but it bounds an odds ratio from above. Give a number from 1, "
            "which means no hidden bias, upward."
        )
    chance, count = gamma / (1 + gamma), int(np.count_nonzero(differences))
    if not count:
        return 1.0
    if test == "sign":
        return float(special.bdtrc(np.count_nonzero(differences > 0) - 1, count, chance))
    positive, total, squares = _rank_sums(differences, test)
    return float(
        special.ndtr((chance * total - positive) / np.sqrt(chance / (1 + gamma) * squares))
    )


def critical_gamma(differences: Floats, alpha: float = 0.05) -> float:
    """The gamma at which the signed-rank bound reaches `alpha`; 1 if it is there already."""
    return _critical(*_rank_sums(differences, "signed_rank"), alpha)


def _critical(positive: float, total: float, squares: float, alpha: float) -> float:
    if not positive:
        return 1.0
    # With r the root of gamma, the deviate is (positive / r - negative * r) / sqrt(squares).
    margin = -special.ndtri(alpha) * np.sqrt(squares)
    root = 2 * positive / (margin + np.sqrt(margin**2 + 4 * positive * (total - positive)))
    return max(float(root**2), 1.0)


def _rank_sums(differences: Floats, test: PairTest) -> tuple[float, float, float]:
    """The sum of the positive differences' average ranks, of all ranks, and of their squares."""
    ordered = differences if test == "pratt" else differences[differences != 0]
    if not len(ordered):
        return 0.0, 0.0, 0.0
    ordered = ordered[np.argsort(np.abs(ordered))]
    sizes = np.abs(ordered)
    # Subtraction leaves equal differences, such as 0.3 - 0.1 and 0.4 - 0.2, a hair apart.
    edges = np.flatnonzero(np.r_[True, np.diff(sizes) > 1e-9 * sizes[1:], True])
    ranks = np.repeat((edges[:-1] + edges[1:] + 1) / 2, np.diff(edges)) * (ordered != 0)
    return float(ranks @ (ordered > 0)), float(ranks.sum()), float(ranks @ ranks)


def robustness_value(
    columns: Columns, outcome: str, group: str, covariates: Sequence[str], confidence: float = 0.95
) -> GroupFit:
    """Cinelli and Hazlett's summary of the regression on `group` and `covariates`.

    The effect is that regression's, with the classical error from which the formulas start.
    """
    values = finite(columns, outcome)
    fit = least_squares(
        values, {name: columns[name] for name in (group, *covariates)}, se="classical"
    )
    df = fit.residual_df
    if df < 2 or fit.residual_squares <= ROUNDING**2 * (values @ values):
        raise GroupError(
            f"{listed([group, *covariates])} leave too little of `{outcome}` unexplained to "
            "judge a confounder against. Use more rows or fewer covariates."
        )
    cohen = abs(fit[group]) / np.sqrt(fit.covariance[1, 1] * df)
    critical = float(critical_value(confidence, np.array(df - 1.0))) / np.sqrt(df - 1)
    beyond = _equal_strength(max(cohen - critical, 0))
    if cohen * critical > 1 and cohen > critical:
        # Here the worst confounder explains less of the outcome than the bound allows.
        beyond = (cohen**2 - critical**2) / (1 + cohen**2)
    supporting: dict[Key, Estimate] = {
        ("partial_r_squared", None): figure(cohen**2 / (1 + cohen**2)),
        ("robustness_value", None): figure(_equal_strength(cohen)),
        ("robustness_value_for_significance", None): figure(beyond),
    }
    return GroupFit(
        fit.coefficient(group, confidence), supporting, "least squares; classical errors"
    )


def _equal_strength(cohen: float) -> float:
    return 2 * cohen / (cohen + np.sqrt(cohen**2 + 4))
