"""Dose-response on measured compliance in a placebo trial (Efron and Feldman 1991)."""

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    arms,
    is_constant,
    probe,
    rejects,
    variables,
)
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned
from sclang.estimators.groups.two_groups import group_difference


def dose_response(
    data: Columns, outcome: str, assigned: str, compliance: str, *, inference: Inference = ROBUST
) -> GroupFit:
    """The gain in effect for each unit of compliance, measured in both arms (Efron and Feldman).

    A control is taken to have the same rank in compliance as they would have had on treatment.
    """
    response, columns = variables(data, outcome, assigned, compliance)
    treated, measured = arms(assigned, columns[assigned]), columns[compliance]
    taken, placebo = measured.compress(treated), measured.compress(~treated)
    for amounts, arm in ((taken, "treated"), (placebo, "control")):
        if is_constant(amounts):
            raise GroupError(
                f"`{compliance}` does not vary in the {arm} arm of `{assigned}`, and this method "
                "compares like compliers in both. Record compliance with the placebo too, or "
                "estimate the compliers' effect."
            )
    dose, confidence = measured.copy(), inference.confidence
    dose[~treated] = _same_rank(placebo, taken)
    product, mean = f"{assigned} x {compliance}", taken.mean()
    lines = {assigned: columns[assigned], compliance: dose, product: treated * (dose - mean)}
    fit = inference.regressors(data, lines).fit(response)
    square, bend = (dose - mean) ** 2, f"{product} squared"
    curves = {**lines, f"{compliance} squared": square, bend: treated * square}
    alone = inference.regressors(data, {assigned: columns[assigned]})
    # Matching gives the controls the treated sample's mean and SD of compliance. The noise in
    # those moves the placebo line, and is added to each row's influence.
    pull = fit[compliance] * np.where(treated, 1 / len(taken), -1 / len(placebo))
    spread = np.where(treated, square @ treated / len(taken), square @ ~treated / len(placebo))
    shift, stretch = pull * (dose - mean), pull * (square / spread - 1) / 2

    def gap(level: float, tilt: float) -> Estimate:
        weights, cluster = {assigned: level, product: tilt}, fit.regressors.cluster
        matching = level * shift + tilt * stretch
        value, variance = fit.moments(weights)
        if inference.se == "classical":
            total = variance + matching @ matching
        else:
            summed = matching if cluster is None else np.bincount(cluster, matching)
            total = np.square(fit.direction(weights) @ fit.scores + summed).sum()
        return fit.infer(value, float(total), weights, confidence)

    supporting: dict[Key, Estimate] = {
        ("effect_at", name): gap(1, place - mean)
        for name, place in (("zero", 0), ("mean", mean), ("highest", taken.max()))
    }
    supporting["placebo_slope", None] = fit.coefficient(compliance, confidence)
    supporting["compliance_difference", None] = group_difference(alone, measured, confidence)
    supporting["curvature", None] = probe(
        lambda: inference.regressors(data, curves).fit(response).coefficient(bend, confidence)
    )
    cautions = []
    if rejects(supporting["effect_at", "zero"], confidence):
        cautions.append(
            f"The arms differ even at zero `{compliance}`, so the line or the matching is doubtful."
        )
    if rejects(supporting["curvature", None], confidence):
        cautions.append(f"The effect is not a straight line in `{compliance}`.")
    effect = cautioned(gap(0, 1), *cautions)
    return GroupFit(effect, supporting, inference.describe("Efron-Feldman dose-response"))


def _same_rank(values: Floats, target: Floats) -> Floats:
    """The target's mean over the span of ranks that each value, with its ties, occupies."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    mean = target.mean()
    edges = np.concatenate([[0], counts.cumsum()]) * (len(target) / len(values))
    running = np.concatenate([[0], np.sort(target - mean).cumsum()])
    sums = np.interp(edges, np.arange(len(running)), running)
    return mean + ((sums[1:] - sums[:-1]) / (edges[1:] - edges[:-1]))[level]
