"""Designs that reduce to two-stage least squares: encouragement, and simultaneous equations."""

from collections.abc import Mapping, Sequence

from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    arms,
    numbers,
    probe,
    variables,
    without,
)
from sclang.estimators.groups.instruments import two_stage_least_squares
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, cautioned, listed


def encouragement(
    data: Columns,
    outcome: str,
    group: str,
    dose: str,
    covariates: Sequence[str] = (),
    *,
    direct_effect: float = 0.0,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The effect of a unit of dose, if being encouraged also adds `direct_effect` by itself."""
    response, columns = variables(data, outcome, group, dose, *covariates)
    remainder = response - direct_effect * arms(group, columns[group])
    fit = two_stage_least_squares(
        {**data, outcome: remainder}, outcome, dose, [group], covariates, inference=inference
    )
    supporting, confidence = dict(fit.supporting), inference.confidence
    # The whole effect of encouragement is also the direct effect that leaves the dose none.
    whole = inference.regressors(data, without(columns, dose)).fit(response)
    supporting["direct_effect_to_nullify", None] = whole.coefficient(group, confidence)
    supporting["path_slope", None] = cautioned(
        probe(
            lambda: inference.regressors(data, columns).fit(response).coefficient(dose, confidence)
        ),
        f"This slope is biased if people who choose more `{dose}` would have differed anyway.",
    )
    return GroupFit(fit.effect, supporting, fit.method, notes=fit.notes)


def simultaneous_equations(
    data: Columns,
    equations: Mapping[str, Sequence[str]],
    outcome: str,
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The effect on `outcome` of the other outcome in its equation.

    Each equation holds one other outcome, and the columns that it leaves out are its instruments.
    """
    if outcome not in equations:
        raise GroupError(f"`{outcome}` has no equation. Ask about one of {listed(equations)}.")
    exogenous = dict.fromkeys(
        c for terms in equations.values() for c in terms if c not in equations
    )
    fits = {}
    for name, terms in equations.items():
        numbers(data, name, *terms)
        inner = [term for term in terms if term in equations]
        if len(inner) > 1 or (name == outcome and not inner):
            raise GroupError(
                f"The equation of `{name}` holds {len(inner)} of the other outcomes, and only one "
                "is supported. Write it with exactly one."
            )
        excluded = [column for column in exogenous if column not in terms]
        if inner and (excluded or name == outcome):
            own = [term for term in terms if term in exogenous]
            fits[name, inner[0]] = two_stage_least_squares(
                data, name, inner[0], excluded, own, inference=inference
            )
    main = next(fit for (name, _), fit in fits.items() if name == outcome)
    supporting = dict(main.supporting)
    for (name, cause), fit in fits.items():
        if name != outcome:
            supporting["effect", f"{cause} -> {name}"] = fit.effect
            supporting["other_first_stage_f", name] = fit.supporting["first_stage_f", None]
    return GroupFit(main.effect, supporting, main.method, notes=main.notes)
