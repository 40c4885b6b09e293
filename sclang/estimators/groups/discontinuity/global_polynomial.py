"""The effect at the cutoff from one polynomial regression on all the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.discontinuity.checks import checked, require_jump
from sclang.estimators.groups.discontinuity.design import Cutoff, arranged, distinct
from sclang.estimators.groups.least_squares import Columns, Errors, Regressors
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned


def global_polynomial(
    columns: Columns,
    outcome: str,
    cutoff: Cutoff,
    *,
    order: int = 1,
    separate_curves: bool = True,
    received: str | None = None,
    se: Errors = "hc2",
    cluster: NDArray[Any] | None = None,
    confidence: float = 0.95,
) -> GroupFit:
    """Least squares if sharp; two-stage least squares, with the side as instrument, if fuzzy."""
    if order < 1:
        raise GroupError(f"The order of the polynomial is {order}. Give 1 for lines, or more.")
    design = arranged(columns, outcome, cutoff, received, cluster)
    running, offset = cutoff.running, design.offset
    counts = len(distinct(offset[: design.below])), len(distinct(offset[design.below :]))
    if (min(counts) if separate_curves else sum(counts) - 1) <= order:
        raise GroupError(
            f"`{running}` takes {counts[0]} different values below the cutoff and {counts[1]} "
            f"above, too few for a polynomial of order {order}. Lower the order, or use more rows."
        )
    above = np.arange(len(offset)) >= design.below
    side = f"{running} {cutoff.treated} the cutoff"
    terms = {side: (above if design.sign > 0 else ~above).astype(float)}
    scaled, power = offset / max(-offset[0], offset[-1]), np.ones(len(offset))
    for degree in range(1, order + 1):
        power = power * scaled
        if separate_curves:
            terms[f"{running}^{degree} below"] = power * ~above
            terms[f"{running}^{degree} above"] = power * above
        else:
            terms[f"{running}^{degree}"] = power
    regressors = Regressors(terms, se=se, cluster=design.cluster)
    reduced = regressors.fit(design.outcome)
    effect = reduced.coefficient(side, confidence)
    supporting: dict[Key, Estimate] = {}
    if design.received is not None:
        first_stage = regressors.fit(design.received)
        supporting["outcome_jump", None] = effect
        supporting["treatment_jump", None] = first_stage.coefficient(side, confidence)
        size = require_jump(design, first_stage[side])
        ratio = reduced[side] / size
        # With one instrument, these are the two-stage residuals over the first-stage jump.
        linearised = regressors.fit((design.outcome - ratio * design.received) / size)
        effect = linearised.infer(ratio, linearised.covariance[1, 1], {side: 1.0}, confidence)
    if order > 2:
        effect = cautioned(
            effect,
            "A polynomial above order 2 lets rows far from the cutoff sway the estimate. "
            "Compare it with the local linear estimate.",
        )
    method = (
        f"{design.kind} discontinuity; global polynomial of order {order}, "
        f"{'separate curves' if separate_curves else 'one curve'}; "
        f"{'clustered ' if cluster is not None and se != 'classical' else ''}{se} errors"
    )
    return checked(design, GroupFit(effect, supporting, method), confidence)
