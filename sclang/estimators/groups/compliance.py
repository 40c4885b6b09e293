"""Trials in which some people do not take what they were assigned."""

from collections.abc import Sequence

import numpy as np

from sclang.estimators.groups.compliance_bounds import inequality_probe
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    arms,
    indicator,
    numbers,
    value_of,
    variables,
)
from sclang.estimators.groups.instruments import two_stage_least_squares
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, cautioned, figure
from sclang.estimators.groups.two_groups import difference_in_means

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
    return GroupFit(cautioned(fit.effect, *cautions), supporting, fit.method, notes=fit.notes)
