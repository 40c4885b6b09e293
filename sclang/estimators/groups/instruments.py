"""Two-stage least squares with the probes of its instruments."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.anderson_rubin import accepted_shifts
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    probe,
    rejects,
    value_of,
    variables,
    varying,
    without,
)
from sclang.estimators.groups.least_squares import Columns, LinearFit, Regressors
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure, listed

# Staiger and Stock's rule for the first-stage F.
_WEAK = 10
# Lee, McCrary, Moreira and Porter (2022): the F above which a 5% t test keeps its size.
_STRONG = 104.7


def two_stage_least_squares(
    data: Columns,
    outcome: str,
    exposure: str,
    instruments: Sequence[str],
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The effect of one exposure. With one instrument and no covariates, this is Wald's ratio."""
    if not instruments:
        raise GroupError(
            f"`{exposure}` has no instrument, so its effect on `{outcome}` is not identified. "
            f"Name a column that moves `{exposure}` and has no other route to `{outcome}`."
        )
    response, columns = variables(data, outcome, *covariates, *instruments, exposure)
    dose, confidence = varying(exposure, columns[exposure]), inference.confidence
    exogenous = inference.regressors(data, without(columns, exposure))
    observed = without(columns, *instruments)

    def regressors(columns: Columns) -> Regressors:
        return Regressors(columns, se=inference.se, cluster=exogenous.cluster)

    ordinary, first = regressors(observed).fit(response), exogenous.fit(dose)
    moved = exogenous.basis[-len(instruments) :] @ (dose - dose.mean())
    if moved @ moved < 1e-11 * len(dose) * dose.var():
        raise GroupError(
            f"`{exposure}` does not change with {listed(instruments)}, so its effect cannot be "
            "estimated. Use an instrument that moves it."
        )
    second = regressors({**observed, exposure: dose - first.residuals}).fit(response)
    residuals = second.residuals - second[exposure] * first.residuals
    fit = LinearFit(second.regressors, second.coefficients, residuals)
    supporting: dict[Key, Estimate] = {
        ("coefficient", name): fit.coefficient(name, confidence) for name in fit.names
    }
    effect = supporting.pop(("coefficient", exposure))
    reduced, structural = exogenous.fit(response), exogenous.fit(residuals)
    for name in instruments:
        supporting["first_stage", name] = first.coefficient(name, confidence)
        supporting["reduced_form", name] = reduced.coefficient(name, confidence)
    supporting["least_squares", None] = ordinary.coefficient(exposure, confidence)
    supporting["n", None] = figure(len(dose))
    if first.residual_squares < 1e-20 * len(dose) * dose.var():
        strength = robust = figure(np.inf, 0, first.residual_df)
    else:
        strength, robust = first.f_test(instruments, classical=True), first.f_test(instruments)
        control = f"unexplained {exposure}"
        supporting["wu_hausman_f", None] = probe(
            lambda: (
                regressors({**observed, control: first.residuals}).fit(response).f_test([control])
            )
        )
    supporting["first_stage_f", None] = strength
    if inference.se != "classical":
        supporting["first_stage_f_robust", None] = robust
    cautions = []
    if len(instruments) > 1:
        tests = _overidentification(exogenous, residuals, moved)
        supporting |= {(name, None): test for name, test in tests.items()}
        name = "sargan" if inference.se == "classical" else "hansen_j"
        if rejects(tests[name], confidence):
            cautions.append(
                f"The instruments {listed(instruments)} disagree about the effect (see `{name}`). "
                "One may be invalid, or they may move different people."
            )
    supporting |= _anderson_rubin(
        fit[exposure], reduced, structural, first, instruments, confidence
    )
    method = "Wald ratio" if len(columns) == 2 else "two-stage least squares"
    found = GroupFit(cautioned(effect, *cautions), supporting, method)
    least = np.minimum(value_of(strength), value_of(robust))
    found = _at_strength(found, float(least), instruments, inference.se == "classical")
    return replace(found, method=inference.describe(found.method))


def _at_strength(
    fit: GroupFit, strength: float, instruments: Sequence[str], classical: bool
) -> GroupFit:
    """Anderson and Rubin's interval in place of the t interval, where that cannot be trusted.

    With several instruments their set shrinks as the instruments disagree, so it is a last resort.
    """
    if strength >= _STRONG:
        return fit
    safe, weak = fit.supporting["anderson_rubin", None], not strength >= _WEAK
    short_of = f"The first-stage F of {listed(instruments)} does not reach"
    if not weak and (classical or len(instruments) > 1 or safe.cautions):
        doubt = (
            f"{short_of} {_STRONG}, so the interval may be too narrow. Compare `anderson_rubin`."
        )
        return replace(fit, effect=cautioned(fit.effect, doubt))
    effect = replace(
        fit.effect, ci_lower=safe.ci_lower, ci_upper=safe.ci_upper, p_value=safe.p_value
    )
    fit = replace(fit, effect=effect, method=f"{fit.method} with the Anderson-Rubin set")
    if not weak:
        why = f"{short_of} {_STRONG}, so the interval and test are Anderson-Rubin's."
        return replace(fit, notes=(why,))
    doubt = (
        f"{short_of} {_WEAK}, so the estimate and its standard error are unreliable. The interval "
        "and test are Anderson-Rubin's."
    )
    return replace(fit, effect=cautioned(effect, doubt, *safe.cautions))


def _overidentification(
    exogenous: Regressors, residuals: Floats, moved: Floats
) -> dict[str, Estimate]:
    """Sargan's test and, under robust errors, Hansen's. `moved` is the first stage in the basis."""
    count = len(moved)
    left, total = exogenous.basis[-count:] @ residuals, residuals @ residuals
    statistics = {"sargan": len(residuals) * (left @ left) / total if total else np.nan}
    if exogenous.se != "classical":
        scores = exogenous.basis[-count:] * residuals
        if exogenous.cluster is not None:
            scores = np.array([np.bincount(exogenous.cluster, row) for row in scores])
        roots, vectors = np.linalg.eigh(scores @ scores.T)
        statistics["hansen_j"] = np.nan
        if roots[0] > 1e-12 * roots[-1]:
            left, moved = np.array([left, moved]) @ vectors / np.sqrt(roots)
            statistics["hansen_j"] = max(left @ left - (left @ moved) ** 2 / (moved @ moved), 0)
    return {
        name: figure(value, special.chdtrc(count - 1, value), count - 1)
        for name, value in statistics.items()
    }


def _anderson_rubin(
    estimate: float,
    reduced: LinearFit,
    structural: LinearFit,
    first: LinearFit,
    instruments: Sequence[str],
    confidence: float,
) -> dict[Key, Estimate]:
    test = reduced.f_test(instruments)
    assert test.df is not None
    blind = first.regressors.se != "classical" and any(first.is_blind({z: 1}) for z in instruments)
    count, df = len(instruments), float(test.df[0])
    pieces = None if blind else accepted_shifts(structural, first, count, df, confidence)
    found: dict[Key, Estimate] = {}
    ends, cautions = np.full(2, np.nan), []
    if pieces is None:
        test = figure(np.nan, np.nan, df)
        cautions.append("The rows or clusters are too few or too alike for an Anderson-Rubin set.")
    elif not pieces:
        cautions.append("The Anderson-Rubin set is empty: no one effect fits all the instruments.")
    else:
        ends = estimate + np.array([pieces[0][0], pieces[-1][1]])
        if np.isinf(ends).any():
            cautions.append("The Anderson-Rubin set is unbounded: the effect may be of any size.")
        for number, ((_, low), (high, _)) in enumerate(pairwise(pieces), 1):
            term = None if number == 1 else str(number)
            found["excluded_lower", term] = figure(estimate + low)
            found["excluded_upper", term] = figure(estimate + high)
            cautions.append("The set leaves out the gap `excluded_lower` to `excluded_upper`.")
    interval = Estimate(ci_lower=ends[:1], ci_upper=ends[1:], p_value=test.p_value)
    return {
        ("anderson_rubin", None): cautioned(interval, *cautions),
        ("anderson_rubin_f", None): test,
        **found,
    }
