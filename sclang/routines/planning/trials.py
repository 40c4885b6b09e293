"""The power of a multisite or cluster trial, or the value of one argument that gives a power."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isfinite, isinf
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError
from sclang.diagnostics import trials as mistakes
from sclang.estimators.estimate import Estimate
from sclang.estimators.trials.designs import ClusterTrial, MultisiteTrial, Trial, TrialError
from sclang.estimators.trials.power import UnreachableError, power_given, solve, solve_given
from sclang.routines.findings import Answer, Figure, Findings, figure
from sclang.routines.planning.answering import declined, exactly, span_of, whole
from sclang.routines.planning.reliability import Reliability
from sclang.tables.units import Unit
from sclang.vocabulary.facets import unknowns

_ENDS = ("value", "bound_lower", "bound_upper", "ci_lower", "ci_upper")


@dataclass(frozen=True, kw_only=True)
class Planned(Findings):
    """With the trial as it was stated, so that a search can try other sizes."""

    trial: Trial
    measured: Reliability | None


def of_trial(block: str, call: ir.Call, reliability: Any) -> Answer:
    """`reliability` is a number, a `?`, or the answer of `reliability()`."""
    measured = reliability[0] if isinstance(reliability, list) else None
    if measured and not isinstance(measured, Reliability):  # It was refused.
        return reliability
    unit = measured.units[0] if measured else Unit(block)
    trial, (unknown,) = _trial(call), unknowns(call) or ["power"]
    given = measured.estimate if measured else Estimate(np.array([trial.reliability]))
    try:
        if unknown == "power":
            estimate = power_given(trial, given)
        elif unknown == "reliability":
            estimate = exactly(solve(trial, unknown, call.get("power")))
        else:
            estimate = solve_given(trial, unknown, call.get("power"), given)
    except TrialError as problem:
        return refusing(unit, problem, call)
    if unknown != "power" and trial.ranges()[unknown].step:
        estimate = _whole_numbers(estimate)
    notes = (*(next(iter(measured.notes())) if measured else ()), *_notes(call, unknown, estimate))

    def support() -> Iterator[Figure]:
        if measured:
            yield figure("reliability", unit, replace(given, cautions={}))
        if estimate.value is not None and isfinite(value := estimate.value.item()):
            yield from _test(unit, trial, given, unknown, value)

    return [
        Planned(
            [unit],
            estimate,
            describe(trial),
            np.zeros(1),
            lambda: [notes],
            support,
            measured.assumptions if measured else (),
            quantity=unknown,
            trial=trial,
            measured=measured,
        )
    ]


def refusing(unit: Unit, problem: TrialError, call: ir.Call) -> Answer:
    """A target may be out of reach at only some points of a sweep, but bad input is an error."""
    span = span_of(call, problem.argument)
    if isinstance(problem, UnreachableError):
        return declined(unit, mistakes.unreachable(span, str(problem)))
    raise SpecError(mistakes.impossible_trial(span, str(problem)))


def _trial(call: ir.Call) -> Trial:
    given: dict[str, Any] = {
        own.name: None if isinstance(own.value, ir.Unknown) else own.value
        for own in call.arguments
        if isinstance(own.value, bool | float | ir.Unknown) and own.name != "power"
    }
    if call.name == "multisite_trial":
        return MultisiteTrial(**given)
    return ClusterTrial(on_persons="icc" in given, **given)


def describe(trial: Trial) -> str:
    if isinstance(trial, ClusterTrial):
        design = f"randomised clusters, outcome on {'persons' if trial.on_persons else 'clusters'}"
    else:
        fixed = isinstance(trial, MultisiteTrial) and trial.fixed_sites
        design = f"units randomised within {'fixed' if fixed else 'random'} sites"
    level = "" if trial.alpha is None else f" at alpha = {trial.alpha:g}"
    return f"{design}; two-sided test{level}, by the noncentral F distribution"


def _whole_numbers(estimate: Estimate) -> Estimate:
    ends: dict[str, Any] = {
        name: exactly(whole(end.item())).value
        for name in _ENDS
        if (end := getattr(estimate, name)) is not None
    }
    return replace(estimate, **ends)


def _test(
    unit: Unit, trial: Trial, given: Estimate, unknown: str, value: float
) -> Iterator[Figure]:
    """The test of the trial at the answer."""
    if unknown == "reliability":
        given = exactly(value)
    elif unknown != "power":
        trial = replace(trial, **{unknown: value})
        if trial.ranges()[unknown].step:
            yield figure("power", unit, power_given(trial, replace(given, cautions={})))
    if given.value is not None:
        trial = replace(trial, reliability=given.value.item())
        yield Figure("noncentrality", unit, float(trial.noncentrality()), df=float(trial.df()))


def _notes(call: ir.Call, unknown: str, estimate: Estimate) -> Iterator[str]:
    if call.name == "multisite_trial":
        stated = call.get("effect_variance") is not None
        if stated and call.get("fixed_sites"):
            yield "With fixed sites, `effect_variance` does not matter."
        elif not stated and not call.get("fixed_sites"):
            yield (
                "Without `effect_variance` the effect is the same at every site, which is the "
                "most favourable case."
            )
    if unknown in ("clusters", "per_site"):
        yield f"`{unknown}` is kept even, so that the arms are equal."
    ends = (end.item() for name in _ENDS if (end := getattr(estimate, name)) is not None)
    if any(map(isinf, ends)):
        yield (
            f"Every value of `{unknown}` reaches the power."
            if estimate.value is not None and estimate.value.item() == np.inf
            else f"An infinite limit means that at such a reliability no one value of `{unknown}` "
            "marks where the power is reached."
        )
