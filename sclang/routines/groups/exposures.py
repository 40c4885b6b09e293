"""Treatment that people chose, pushed by an assignment or by instruments."""

from collections.abc import Callable
from dataclasses import replace

from sclang.diagnostics import NOWHERE, groups
from sclang.diagnostics.refusals import Refusal
from sclang.estimators.arrays import Floats
from sclang.estimators.groups import compliance, structural
from sclang.estimators.groups import dose_response as doses
from sclang.estimators.groups.compliance_bounds import effect_bounds
from sclang.estimators.groups.inputs import numbers
from sclang.estimators.groups.instruments import two_stage_least_squares
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, listed
from sclang.routines.groups.analyses import Analysis, noted, role_values
from sclang.routines.groups.frames import ADJUSTERS, Errors, Frame

PUSH = ("group", "instruments")
_ROLES = ("outcome", PUSH, "exposure")
PER_UNIT = (
    "This is the effect of one unit of `{}`, averaged over the changes in it that are induced."
)
NO_CLAIMS = (
    "These bounds assume nothing, so they always include zero. They narrow with `exclusion`, and "
    "for an instrument that needs no covariates, `as_if_random`. `complier_effect()` gives a point."
)


def intention_to_treat(errors: Errors) -> Analysis:
    return _compared(compliance.intention_to_treat, ("group",), errors)


def as_treated(errors: Errors) -> Analysis:
    return _compared(compliance.as_treated, ("exposure",), errors)


def per_protocol(errors: Errors) -> Analysis:
    return _compared(compliance.per_protocol, ("group", "exposure"), errors)


def _compared(
    estimator: Callable[..., GroupFit], roles: tuple[str, ...], errors: Errors
) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        names = frame.outcome, *map(frame.name, roles), frame.adjusters
        return estimator(frame.columns, *names, inference=frame.inference(errors))

    return Analysis(fit, ("outcome", *roles, *ADJUSTERS), role_values(roles[-1]))


def compliers(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        exposure, pushes = frame.name("exposure"), frame.names(*PUSH)
        inference, takes_or_not = frame.inference(errors), _is_binary(frame.values("exposure"))
        if takes_or_not and frame.has("group"):
            return compliance.complier_effect(*_trial(frame), frame.adjusters, inference=inference)
        found = two_stage_least_squares(
            frame.columns, frame.outcome, exposure, pushes, frame.adjusters, inference=inference
        )
        return found if takes_or_not else noted(found, PER_UNIT.format(exposure))

    return Analysis(fit, (*_ROLES, *ADJUSTERS), role_values("exposure"))


def bounds(
    exclusion: bool, limits: tuple[float, float] | tuple[None, None], errors: Errors
) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        if len(pushes := frame.names(*PUSH)) > 1:
            raise GroupError(
                f"Bounds take one instrument with two values, and there are {listed(pushes)}. "
                "Keep one, or ask for `complier_effect()`."
            )
        if not _is_binary(frame.values("exposure")):
            raise GroupError(
                f"`{frame.name('exposure')}` has values other than 0 and 1, but bounds compare "
                "taking treatment with not taking it. Ask for `complier_effect()`."
            )
        if limits[0] is None and not _is_binary(frame.values("outcome")):
            raise Refusal(groups.no_limits(NOWHERE, frame.outcome))
        found = effect_bounds(
            *_trial(frame),
            exclusion=exclusion,
            outcome_range=None if limits[0] is None else limits,
            inference=frame.inference(errors),
        )
        if exclusion:
            return found
        # The narrower bounds rest on a claim that was not made.
        return noted(replace(found, supporting={}), NO_CLAIMS)

    return Analysis(fit, _ROLES)


def encouragement(direct_effect: float, errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        return structural.encouragement(
            *_trial(frame),
            frame.adjusters,
            direct_effect=direct_effect,
            inference=frame.inference(errors),
        )

    return Analysis(fit, (*_ROLES, *ADJUSTERS), role_values("exposure"))


def dose_response(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        return doses.dose_response(*_trial(frame), inference=frame.inference(errors))

    return Analysis(fit, _ROLES, lambda frame: frame.values("group") * frame.values("exposure"))


def simultaneous(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        outcome, exposure = frame.outcome, frame.name("exposure")
        shared = frame.names("pretest", "covariates", "categories")
        numbers(frame.columns, *frame.names("instruments"), *frame.adjusters)  # each in one role
        equations = {
            outcome: [exposure, *frame.adjusters],
            exposure: [outcome, *shared, *frame.names("instruments")],
        }
        return structural.simultaneous_equations(
            frame.columns, equations, outcome, inference=frame.inference(errors)
        )

    return Analysis(fit, (*_ROLES, *ADJUSTERS), role_values("exposure"))


def _trial(frame: Frame) -> tuple[Columns, str, str, str]:
    return frame.columns, frame.outcome, frame.names(*PUSH)[0], frame.name("exposure")


def _is_binary(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())
