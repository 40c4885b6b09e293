"""Manski's and Balke and Pearl's bounds on the average effect of taking a treatment."""

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate, negate
from sclang.estimators.groups.inputs import ROBUST, Inference, arms, indicator, numbers
from sclang.estimators.groups.least_squares import INTERCEPT, Columns, Regressors
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure

# Each row is a lower bound: weights on P(outcome, received | arm) for (outcome, received) =
# 00, 01, 10, 11 among controls, the same among the assigned, and a constant. The first four are
# Manski's, which hold for any outcome between 0 and 1.
_LOWER = np.array(
    [
        [1, 0, 0, 0, 0, 0, 0, 1, -1],
        [0, 0, 0, 0, 1, 0, 0, 1, -1],
        [0, 0, 0, 1, 1, 0, 0, 0, -1],
        [1, 0, 0, 1, 0, 0, 0, 0, -1],
        [2, 0, 0, 1, 0, 0, 1, 1, -2],
        [1, 0, 0, 2, 1, 1, 0, 0, -2],
        [0, 0, 1, 1, 2, 0, 0, 1, -2],
        [1, 1, 0, 0, 1, 0, 0, 2, -2],
    ],
    dtype=float,
)


def effect_bounds(
    data: Columns,
    outcome: str,
    assigned: str,
    received: str,
    *,
    exclusion: bool = True,
    outcome_range: tuple[float, float] | None = None,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The narrowest bounds that apply. An outcome other than 0 or 1 needs its possible range."""
    columns = numbers(data, outcome, assigned, received)
    offered, taken = arms(assigned, columns[assigned]), indicator(received, columns[received])
    scaled, width = _unit_scale(outcome, columns[outcome], outcome_range)
    binary = bool(((scaled == 0) | (scaled == 1)).all())
    regressors = inference.regressors(data, {assigned: columns[assigned]})
    # An upper bound is minus the lower bound for the reversed outcome.
    sides = [_cells(scaled, taken), _cells(1 - scaled, taken)]
    share, confidence = offered.mean(), inference.confidence
    pooled = {INTERCEPT: 1.0, assigned: share}
    supporting: dict[Key, Estimate] = {}
    supporting["manski_no_assumption", None] = _bounds(
        *(
            regressors.fit(width * (cells[0] + cells[3] - 1)).contrast(pooled, confidence)
            for cells in sides
        )
    )
    for name, count in (("manski", 4), ("balke_pearl", 8))[: 1 + binary]:
        rules = _LOWER[:count] * width
        ends = (_best(rules, cells, offered, regressors, confidence) for cells in sides)
        supporting[name, None] = _bounds(*ends)
    inequality = supporting["instrumental_inequality", None] = inequality_probe(
        scaled, offered, taken
    )
    if not exclusion:
        effect = supporting["manski_no_assumption", None]
        return GroupFit(effect, supporting, inference.describe("Manski's no-assumption bounds"))
    effect = supporting["balke_pearl" if binary else "manski", None]
    assert effect.bound_lower is not None and effect.bound_upper is not None
    if effect.bound_lower[0] > effect.bound_upper[0] + 1e-12 * width:
        raise GroupError(
            f"The data contradict the claim that `{assigned}` affects `{outcome}` only through "
            f"`{received}`: the bounds cross. Check the coding, or withdraw exclusion."
        )
    method = "Balke-Pearl bounds" if binary else "Manski's instrument bounds"
    return GroupFit(cautioned(effect, *inequality.cautions), supporting, inference.describe(method))


def inequality_probe(outcome: Floats, offered: Mask, taken: Mask) -> Estimate:
    """Pearl's instrumental inequality, which a valid instrument keeps at or below 1."""
    shares = _shares(_cells(outcome, taken), offered)
    largest = shares.max(axis=0).reshape(2, 2).sum(axis=0).max()
    if largest <= 1 + 1e-12:
        return figure(largest)
    return cautioned(
        figure(largest),
        "The instrumental inequality fails in this sample, which speaks against exclusion or "
        "random assignment.",
    )


def _unit_scale(
    name: str, values: Floats, limits: tuple[float, float] | None
) -> tuple[Floats, float]:
    if limits is None and not ((values == 0) | (values == 1)).all():
        raise GroupError(
            f"`{name}` is not 0 or 1, and an effect on it has no bounds unless it has limits. "
            "Declare its lowest and highest possible values."
        )
    low, high = limits or (0.0, 1.0)
    if not -np.inf < low <= values.min() <= values.max() <= high < np.inf or low == high:
        raise GroupError(
            f"`{name}` runs from {values.min():g} to {values.max():g}, which the declared range "
            f"{low:g} to {high:g} cannot bound. Give finite limits that hold every value."
        )
    return (values - low) / (high - low), high - low


def _cells(outcome: Floats, taken: Mask) -> Floats:
    failure = 1 - outcome
    return np.array([failure * ~taken, failure * taken, outcome * ~taken, outcome * taken])


def _shares(cells: Floats, offered: Mask) -> Floats:
    return np.array([cells @ arm / np.count_nonzero(arm) for arm in (~offered, offered)])


def _best(
    rules: Floats, cells: Floats, offered: Mask, regressors: Regressors, confidence: float
) -> Estimate:
    """The highest lower bound, written as a difference in means so that it has an error."""
    rule = rules[np.argmax(rules[:, :8] @ _shares(cells, offered).ravel() + rules[:, 8])]
    values = np.where(offered, rule[4:8] @ cells + rule[8], -rule[:4] @ cells)
    return regressors.fit(values).coefficient(regressors.names[1], confidence)


def _bounds(lower: Estimate, reversed_lower: Estimate) -> Estimate:
    upper = negate(reversed_lower)
    return Estimate(
        ci_lower=lower.ci_lower,
        ci_upper=upper.ci_upper,
        bound_lower=lower.value,
        bound_upper=upper.value,
        se_lower=lower.se,
        se_upper=upper.se,
        cautions=lower.cautions,
    )
