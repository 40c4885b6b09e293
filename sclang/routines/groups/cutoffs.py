"""The effect at the cutoff of a running variable."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from sclang import ir
from sclang.diagnostics import groups
from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.discontinuity import Cutoff, global_polynomial, local_linear
from sclang.estimators.groups.inputs import numbers, probe, rejects, value_of
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupFit, Key, cautioned, listed
from sclang.routines.groups.analyses import Analysis, Sketches, supported
from sclang.routines.groups.frames import ADJUSTERS, Errors, Frame
from sclang.tables.units import Unit
lazy from sclang.routines.exhibits.groups import discontinuity

RECEIVED = ("exposure", "group")
# Each covariate that is probed for a jump costs another fit.
MOST_PROBED = 50


def local_jump(design: ir.Call, bandwidth: float | None, kernel: Any, errors: Errors) -> Analysis:
    estimator = partial(local_linear, bandwidth=bandwidth, kernel=kernel)
    return _jump(design, estimator, (2, True), errors, kernel)


def global_jump(design: ir.Call, order: float, separate_curves: bool, errors: Errors) -> Analysis:
    estimator = partial(global_polynomial, order=int(order), separate_curves=separate_curves)
    return _jump(design, estimator, (int(order), separate_curves), errors)


def sharp_only(analysis: Analysis) -> Analysis:
    """Only the data can show whether the design is fuzzy, and so needs another claim."""

    def fit(frame: Frame) -> GroupFit:
        found = analysis.fit(frame)
        if (broken := found.supporting.get(("crossovers", None))) and value_of(broken):
            raise groups.needs_monotonicity(frame.name(RECEIVED), int(value_of(broken)))
        return found

    return analysis._replace(fit=fit)


def _jump(
    design: ir.Call,
    estimator: Callable[..., GroupFit],
    curve: tuple[int, bool],
    errors: Errors,
    kernel: Any = None,
) -> Analysis:
    """A simulation redraws from a `curve` of that order, which may be separate on the two sides."""
    place, side = design.get("cutoff"), design.get("treated")

    def jump_in(frame: Frame, name: str, received: str | None = None) -> GroupFit:
        return estimator(
            numbers(frame.columns, name, frame.name("running"), *filter(None, [received])),
            name,
            Cutoff(frame.name("running"), place, side),
            received=received,
            se=errors[0],
            cluster=frame.columns[frame.cluster] if frame.cluster else None,
            confidence=errors[1],
        )

    def fit(frame: Frame) -> GroupFit:
        found = jump_in(frame, frame.outcome, _received(frame))
        return _with_balance(found, frame, jump_in, errors[1]) if frame.probing else found

    def cause(frame: Frame) -> Floats:
        if any(map(frame.has, RECEIVED)):
            return frame.values(RECEIVED)
        return ((frame.values("running") >= place) == (side == "above")).astype(float)

    def model(frame: Frame) -> Columns:
        (order, separate), name = curve, frame.name("running")
        offset = frame.values("running") - place
        sides = {" below": offset.clip(max=0), " above": offset.clip(min=0)}
        return {
            f"{name}^{power}{own}": part**power
            for own, part in (sides if separate else {"": offset}).items()
            for power in range(1, order + 1)
        }

    def sketches(unit: Unit, frame: Frame, found: GroupFit) -> Sketches:
        cutoff = Cutoff(frame.name("running"), place, side)
        return discontinuity(unit, frame, found, cutoff, _received(frame), kernel or curve)

    return Analysis(fit, ("outcome", "running", RECEIVED), cause, model=model, sketches=sketches)


def _received(frame: Frame) -> str | None:
    return frame.name(RECEIVED) if any(map(frame.has, RECEIVED)) else None


def _with_balance(
    fit: GroupFit, frame: Frame, jump_in: Callable[[Frame, str], GroupFit], confidence: float
) -> GroupFit:
    """What was settled before treatment should not jump at the cutoff."""
    jumps: dict[Key, Estimate] = {}
    for role in (role for role in ADJUSTERS if role in frame.whole):
        wider = frame.along_with(role)
        names = [name for name in wider.names(role) if name != frame.name("running")]
        for name in names[:MOST_PROBED]:
            jumps["covariate_jump", name] = probe(lambda: jump_in(wider, name).effect)  # noqa: B023
    level = 1 - (1 - confidence) / max(len(jumps), 1)  # Bonferroni
    if jumping := [str(name) for (_, name), jump in jumps.items() if rejects(jump, level)]:
        caution = f"There is also a jump in {listed(jumping)}, which speaks against continuity."
        fit = replace(fit, effect=cautioned(fit.effect, caution))
    return supported(fit, jumps)
