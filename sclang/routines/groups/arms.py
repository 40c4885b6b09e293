"""Two groups compared by least squares."""

from functools import partial
from typing import Any

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups import moderation as lines
from sclang.estimators.groups import standardized as hedges
from sclang.estimators.groups import two_groups
from sclang.estimators.groups.inputs import probe, value_of
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupFit, Key, figure
from sclang.routines.groups.analyses import (
    Analysis,
    Sketches,
    noted,
    residual_checks,
    role_values,
    supported,
)
from sclang.routines.groups.balancing import robustness_probe
from sclang.routines.groups.frames import ADJUSTERS, TREATMENT, Errors, Frame, cluster_means
from sclang.tables.units import Unit
lazy from sclang.routines.exhibits.groups import johnson_neyman

MODERATOR = ("moderator", "pretest")
_LINE_ROLES = ("outcome", TREATMENT, "moderator", *ADJUSTERS)
DESCRIBES = "This describes the groups. It is an effect only if they were otherwise alike."
OF_ASSIGNMENT = "This is the effect of being assigned to treatment, whatever was then received."
FOR_THE_TREATED = "This is the effect among the treated, and among everyone only if it is constant."
CONSTANT = "Regression takes the effect to be the same for the treated as for everyone."
IGNORES_PRETEST = (
    "Without adjustment this is an effect only if the groups are alike even in what was measured."
)


def difference(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        found = _by_covariates(frame, errors)
        return noted(found, DESCRIBES) if _is_observational(frame) else found

    return Analysis(fit, ("outcome", "group"), role_values("group"))


def adjusted(
    adjust: Any, among: str, correction: tuple[float | None, Any], errors: Errors
) -> Analysis:
    reliability, population = correction

    def by_pretest(frame: Frame) -> GroupFit:
        return two_groups.adjusted_difference(
            frame.columns,
            frame.outcome,
            frame.name("group"),
            frame.name("pretest"),
            frame.names(*ADJUSTERS[1:]),
            adjust=adjust,
            reliability=frame.name("retest") if frame.has("retest") else reliability,
            population=population or "within_group",
            inference=frame.inference(errors),
        )

    def fit(frame: Frame) -> GroupFit:
        found = by_pretest(frame) if frame.has("pretest") else _by_covariates(frame, errors)
        if not frame.probing:
            return found
        if adjust == "none" and "pretest" in frame.whole:
            found = supported(found, _pretest_probes(frame, errors))
        if not _is_observational(frame):
            return found
        if adjust == "ancova":
            found = supported(found, robustness_probe(frame, errors[1]))
        if adjust == "none":
            has_adjusters = any(role in frame.whole for role in ADJUSTERS)
            return noted(found, IGNORES_PRETEST) if has_adjusters else found
        if adjust in ("gain", "belson"):
            return noted(found, FOR_THE_TREATED) if among == "everyone" else found
        return noted(found, CONSTANT) if among == "treated" else found

    roles = ("outcome", "group", *ADJUSTERS * (adjust != "none"))
    roles += ("retest",) * (adjust == "reliability_corrected")
    analysis = Analysis(fit, roles, role_values("group"))
    return analysis._replace(sketches=residual_checks("group")) if adjust == "ancova" else analysis


def _by_covariates(frame: Frame, errors: Errors) -> GroupFit:
    return two_groups.difference_in_means(
        frame.columns,
        frame.outcome,
        frame.name("group"),
        frame.adjusters,
        inference=frame.inference(errors),
    )


def _pretest_probes(frame: Frame, errors: Errors) -> dict[Key, Estimate]:
    """What the other adjustments show, for the one whose slope on the pretest is zero."""
    wider = frame.along_with("pretest")

    def gap() -> Estimate:
        names = wider.name("pretest"), wider.name("group")
        inference = wider.inference(errors)
        return two_groups.difference_in_means(wider.columns, *names, inference=inference).effect

    return {("pretest_difference", None): probe(gap), ("slope", None): figure(0)}


def standardized(adjust: str, errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        return hedges.standardized_difference(
            frame.columns,
            frame.outcome,
            frame.name("group"),
            frame.adjusters,
            inference=frame.inference(errors),
        )

    def true_value(frame: Frame) -> float:
        """A population's variance divides by its size, and needs no correction."""
        outcome = frame.values("outcome")
        spread = (outcome - cluster_means(frame.codes("group"), outcome)).std()
        return value_of(fit(frame).supporting["difference", None]) / float(spread)

    def of_assignment(frame: Frame) -> GroupFit:
        return noted(fit(frame), OF_ASSIGNMENT) if "exposure" in frame.whole else fit(frame)

    roles = ("outcome", "group", *ADJUSTERS * (adjust == "ancova"))
    return Analysis(of_assignment, roles, role_values("group"), true_value)


def summarized(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        if "events" in frame.whole:
            counts = (hedges.Events(*arm) for arm in _reported(frame, "events", "count"))
            return hedges.standardized_from_events(*counts, confidence=errors[1])
        arms = (hedges.Summary(*arm) for arm in _reported(frame, "mean", "sd", "count"))
        return hedges.standardized_from_summaries(*arms, se=errors[0], confidence=errors[1])

    return Analysis(fit, ("count",))


def _reported(frame: Frame, *roles: str) -> list[list[float]]:
    """The treated group's figures, then the control group's."""
    figures = {role: own[0].values for role, own in frame.whole.items()}
    if "group" in figures:
        return [[figures[role][row] for role in roles] for row in np.argsort(-figures["group"])]
    return [[figures[arm + role][0] for role in roles] for arm in ("", "control_")]


def conditional(at: lines.Point, errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        return lines.conditional_effect(*_lines(frame), at=at, inference=frame.inference(errors))

    return Analysis(fit, _LINE_ROLES, role_values(TREATMENT), sketches=partial(_regions, errors))


def moderation(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        return lines.moderation(*_lines(frame), inference=frame.inference(errors))

    def product(frame: Frame) -> Floats:
        moderator = frame.values(MODERATOR)
        return frame.values(TREATMENT) * (moderator - moderator.mean())

    return Analysis(fit, _LINE_ROLES, product, sketches=partial(_regions, errors))


def _regions(errors: Errors, unit: Unit, frame: Frame, _: GroupFit) -> Sketches:
    at_mean = lines.conditional_effect(*_lines(frame), inference=frame.inference(errors))
    return johnson_neyman(unit, at_mean, frame.outcome, frame.name(MODERATOR), errors[1])


def _lines(frame: Frame) -> tuple[Columns, str, str, str, list[str]]:
    moderator = frame.name(MODERATOR)
    others = [name for name in frame.adjusters if name != moderator]
    return frame.columns, frame.outcome, frame.name(TREATMENT), moderator, others


def _is_observational(frame: Frame) -> bool:
    return frame.study.design is not None and frame.study.design.name == "observational"
