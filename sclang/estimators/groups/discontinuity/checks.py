"""The probes that stand beside every discontinuity estimate."""

import numpy as np

from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.discontinuity.bunching import bunching
from sclang.estimators.groups.discontinuity.design import Design
from sclang.estimators.groups.result import GroupError, GroupFit, cautioned, figure

_WEAK_F = 10
_BUNCHING_LEVEL = 0.05


def require_jump(design: Design, jump: float) -> float:
    if abs(jump) < 1e-9:
        raise GroupError(
            f"`{design.received_name}` does not change at the cutoff of "
            f"`{design.cutoff.running}`, so the cutoff says nothing of its effect. Check the "
            "cutoff and the treatment column."
        )
    return jump


def checked(design: Design, fit: GroupFit, confidence: float) -> GroupFit:
    """The fit with the checks of the cutoff rule and of bunching, and their cautions."""
    supporting, cautions = dict(fit.supporting), []
    if design.crossovers is not None:
        supporting["crossovers", None] = figure(design.crossovers)
    if design.received is not None:
        cautions += _first_stage_cautions(design, supporting["treatment_jump", None])
    supporting["bunching", None] = density = bunching(design, confidence)
    if density.p_value is not None and density.p_value[0] < _BUNCHING_LEVEL:
        cautions.append(
            f"Rows bunch on one side of the cutoff of `{design.cutoff.running}`. If units could "
            "choose their side, the two sides are not comparable."
        )
    return GroupFit(cautioned(fit.effect, *cautions), supporting, fit.method)


def _first_stage_cautions(design: Design, jump: Estimate) -> list[str]:
    name = design.received_name
    cautions = [
        f"`{name}` does not follow the cutoff rule in every row, so this is the effect among "
        "those whose treatment the cutoff decides, provided that nobody does the opposite."
    ]
    assert jump.value is not None and jump.se is not None
    if not np.abs(jump.value[0]) > np.sqrt(_WEAK_F) * jump.se[0]:
        cautions.append(
            f"The jump in `{name}` at the cutoff is weak (F below {_WEAK_F}), so neither the "
            "estimate nor its interval is reliable."
        )
    elif jump.value[0] < 0:
        cautions.append(
            f"`{name}` is less common {design.cutoff.treated} the cutoff, the side declared as "
            "treated. Check the side, and which group is the treatment."
        )
    return cautions
