"""Trials in which some people do not take what they were assigned."""

from collections.abc import Sequence

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.compliance_bounds import inequality_probe
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    arms,
    indicator,
    is_constant,
    numbers,
    probe,
    rejects,
    value_of,
    variables,
)
from sclang.estimators.groups.instruments import two_stage_least_squares
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure
from sclang.estimators.groups.two_groups import difference_in_means, group_difference

_SELF_SELECTED = (
    "These groups were formed partly by people's own choices, so randomisation does not protect "
    "this comparison."
)


def intention_to_treat(
    data: Columns,
    outcome: str,
    assigned: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The effect of being assigned, whatever was then taken."""
    fit = difference_in_means(data, outcome, assigned, covariates, inference=inference)
    return GroupFit(fit.effect, fit.supporting, inference.describe("intention to treat"))


def as_treated(
    data: Columns,
    outcome: str,
    received: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """Those who took the treatment against those who did not."""
    fit = difference_in_means(data, outcome, received, covariates, inference=inference)
    effect = cautioned(fit.effect, _SELF_SELECTED)
    return GroupFit(effect, fit.supporting, inference.describe("as treated"))


def per_protocol(
    data: Columns,
    outcome: str,
    assigned: str,
    received: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The arms compared among those who took what they were assigned."""
    columns = numbers(data, outcome, assigned, received, *covariates)
    offered = arms(assigned, columns[assigned])
    kept = offered == indicator(received, columns[received])
    if not (kept & offered).any() or not (kept & ~offered).any():
        raise GroupError(
            f"In one arm of `{assigned}` no row has the matching value of `{received}`, so that "
            "arm is empty per protocol. Check how the two columns are coded."
        )
    names = [*columns, inference.cluster] if inference.cluster else list(columns)
    followers = {name: np.asarray(data[name])[kept] for name in names}
    fit = difference_in_means(followers, outcome, assigned, covariates, inference=inference)
    supporting = {**fit.supporting, ("n", "left_out"): figure(np.count_nonzero(~kept))}
    effect = cautioned(fit.effect, _SELF_SELECTED)
    return GroupFit(effect, supporting, inference.describe("per protocol"))


def complier_effect(
    data: Columns,
    outcome: str,
    assigned: str,
    received: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The effect among those who take the treatment if, and only if, assigned to it."""
    response, columns = variables(data, outcome, assigned, received)
    offered, taken = arms(assigned, columns[assigned]), indicator(received, columns[received])
    fit = two_stage_least_squares(
        data, outcome, received, [assigned], covariates, inference=inference
    )
    supporting, cautions = dict(fit.supporting), []
    share = supporting["complier_share", None] = supporting.pop(("first_stage", assigned))
    supporting["intention_to_treat", None] = supporting.pop(("reduced_form", assigned))
    supporting["always_taker_share", None] = figure(taken[~offered].mean())
    supporting["never_taker_share", None] = figure(1 - taken[offered].mean())
    if value_of(share) < 0:
        cautions.append(
            f"`{received}` is less common among those assigned by `{assigned}`, which contradicts "
            "monotonicity. Check how the two columns are coded."
        )
    if ((response == 0) | (response == 1)).all():
        found = supporting["instrumental_inequality", None] = inequality_probe(
            response, offered, taken
        )
        cautions += found.cautions
    return GroupFit(cautioned(fit.effect, *cautions), supporting, fit.method)


def dose_response(
    data: Columns, outcome: str, assigned: str, compliance: str, *, inference: Inference = ROBUST
) -> GroupFit:
    """The gain in effect for each unit of compliance, measured in both arms (Efron and Feldman).

    A control is taken to have the same rank in compliance as they would have had on treatment.
    """
    response, columns = variables(data, outcome, assigned, compliance)
    treated, measured = arms(assigned, columns[assigned]), columns[compliance]
    for rows, arm in ((treated, "treated"), (~treated, "control")):
        if is_constant(measured[rows]):
            raise GroupError(
                f"`{compliance}` does not vary in the {arm} arm of `{assigned}`, and this method "
                "compares like compliers in both. Record compliance with the placebo too, or "
                "estimate the compliers' effect."
            )
    dose, confidence = measured.copy(), inference.confidence
    dose[~treated] = _same_rank(measured[~treated], measured[treated])
    product, mean = f"{assigned} x {compliance}", measured[treated].mean()
    lines = {assigned: columns[assigned], compliance: dose, product: treated * (dose - mean)}
    fit = inference.regressors(data, lines).fit(response)
    square, bend = (dose - mean) ** 2, f"{product} squared"
    curves = {**lines, f"{compliance} squared": square, bend: treated * square}
    alone = inference.regressors(data, {assigned: columns[assigned]})
    supporting: dict[Key, Estimate] = {
        ("effect_at", name): fit.contrast({assigned: 1, product: place - mean}, confidence)
        for name, place in (("zero", 0), ("mean", mean), ("highest", measured[treated].max()))
    }
    supporting["placebo_slope", None] = fit.coefficient(compliance, confidence)
    supporting["compliance_difference", None] = group_difference(alone, measured, confidence)
    supporting["curvature", None] = probe(
        lambda: inference.regressors(data, curves).fit(response).coefficient(bend, confidence)
    )
    cautions = ["The standard error takes the matching of compliance between the arms as known."]
    if rejects(supporting["effect_at", "zero"], confidence):
        cautions.append(
            f"The arms differ even at zero `{compliance}`, so the line or the matching is doubtful."
        )
    if rejects(supporting["curvature", None], confidence):
        cautions.append(f"The effect is not a straight line in `{compliance}`.")
    effect = cautioned(fit.coefficient(product, confidence), *cautions)
    return GroupFit(effect, supporting, inference.describe("Efron-Feldman dose-response"))


def _same_rank(values: Floats, target: Floats) -> Floats:
    """The target's mean over the span of ranks that each value, with its ties, occupies."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    edges = np.concatenate([[0], counts.cumsum()]) * (len(target) / len(values))
    running = np.concatenate([[0], np.sort(target - target.mean()).cumsum()])
    sums = np.interp(edges, np.arange(len(running)), running)
    return target.mean() + (np.diff(sums) / np.diff(edges))[level]
