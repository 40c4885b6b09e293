"""A decision study: the reliability of a plan, as a point or as sharp bounds."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate, merge, qualify
from sclang.estimators.reliability.bounds import Region
from sclang.estimators.reliability.components import (
    Claim,
    Components,
    pivotal_draws,
    standard_errors,
    tails,
)
from sclang.estimators.reliability.plans import LARGEST_COUNT, Plan, check_plan
from sclang.estimators.reliability.terms import ReliabilityError, listed

# Bounds closer than this are one point.
_SAME = 1e-8


class UnreachableTargetError(ReliabilityError):
    """No count gives the reliability that is wanted."""


class Measurement(NamedTuple):
    """What sets a reliability."""

    known: Components
    plan: Plan
    claims: Sequence[Claim] = ()
    relative: bool = False


def reliability(
    known: Components,
    plan: Plan,
    claims: Sequence[Claim] = (),
    relative: bool = False,
    confidence: float = 0.95,
) -> Estimate:
    """True variance over true plus error variance. Relative error omits what all objects share."""
    cautions = check_plan(known.design, plan)
    known = known.with_residual() if plan.replicates > 1 else known
    true, whole = variance_weights(known, plan, relative)
    mentioned = sum(abs(known.row(w)) for w in (*known.sums, *(c.weights for c in claims)))
    unknown = (mentioned == 0) & (whole > 0)
    if names := [term for term, lost in zip(known.terms, unknown, strict=True) if lost]:
        cautions.append(
            f"Nothing is known of the variance of {listed(names)}, so the bounds allow it any "
            "size. State a value or a limit to narrow them."
        )
    everyone = np.ones(known.values.shape[1], dtype=bool)
    estimate = share(known, true, whole, claims, confidence)
    return qualify(estimate, dict.fromkeys(cautions, everyone), {})


def least_counts(
    known: Components, plan: Plan, name: str, target: float, claims: Sequence[Claim], relative: bool
) -> tuple[float, float]:
    """The count of a facet, or of `replicates`, at which reliability can and must reach a target.

    For one member. The second is infinite if no count is sure to.
    """
    design, sparse = known.design, plan.sparse
    if name in design.fixed:
        raise ReliabilityError(f"{name} is fixed, so its count cannot be chosen. State it.", name)
    known = known.with_residual() if name == "replicates" or plan.replicates > 1 else known
    check_plan(design, plan.counting(name, LARGEST_COUNT))
    region = Region(known, 0, claims)

    def bound(sign: int, count: int) -> float:
        weights = variance_weights(known, plan.counting(name, count), relative)
        return region.extreme(*weights, sign).ratio + 1e-12

    if (limit := bound(-1, LARGEST_COUNT)) < target:
        raise UnreachableTargetError(
            f"No count of {name} gives reliability {target:g}: however large it is, reliability "
            f"is at most {limit:.4g}. Lower the target or raise another count.",
            "target",
        )
    counts = range(int(sparse.count) if sparse and sparse.facet == name else 1, LARGEST_COUNT + 1)
    places = [bisect_left(counts, target, key=partial(bound, sign)) for sign in (-1, 1)]
    can, must = (counts[at] if at < len(counts) else np.inf for at in places)
    return can, must


def variance_weights(known: Components, plan: Plan, relative: bool) -> tuple[Floats, Floats]:
    """(term, ...): weights in the true variance of an object's mean, and in its whole variance."""
    pairs = [plan.weights(known.design, term, relative) for term in known.terms]
    weights = np.array(np.broadcast_arrays(*(*pair for pair in pairs)))
    return weights[::2], weights[::2] + weights[1::2]


def share(
    known: Components, part: Floats, whole: Floats, claims: Sequence[Claim], confidence: float
) -> Estimate:
    """The ratio of two weighted sums of variances.

    It has a value if it is a point for every member, and bounds otherwise. A member whose sums
    contradict the claims fails; if every member does, the error is raised.
    """
    members = known.values.shape[1]
    ends, errors, limits = np.full((3, 2, members), np.nan)
    probabilities = tails(confidence)
    fitted = np.flatnonzero(np.isfinite(known.values).all(axis=0)).tolist()
    refusals: list[ReliabilityError] = []
    failures: dict[str, Mask] = dict(known.failures)
    for member in fitted:
        try:
            region = Region(known, member, claims)
            ends[:, member] = [region.extreme(part, whole, sign).ratio for sign in (1, -1)]
        except ReliabilityError as refusal:
            refusals.append(refusal)
            failures = merge(failures, {str(refusal): np.arange(members) == member})
            continue
        if known.information is None:
            continue
        values, information = known.values[:, member], known.information[..., member]
        shifts = pivotal_draws(values, information) - values[:, None]
        for side, sign in enumerate((1, -1)):
            response = region.response(part, whole, sign)
            if response is None:
                errors[side, member], limits[side, member] = 0, ends[side, member]
                continue
            variances, slopes = response
            gradient = (part - ends[side, member] * whole) @ slopes / (whole @ variances)
            errors[side, member] = standard_errors(gradient, information)
            inside, outside = (
                np.maximum(weights @ variances + weights @ slopes @ shifts, 0)
                for weights in (part, whole - part)
            )
            ratios = inside / np.maximum(inside + outside, np.finfo(float).tiny)
            limits[side, member] = np.quantile(ratios, probabilities[side])
    if refusals and len(refusals) == len(fitted):
        raise refusals[0]

    numbers = {}
    point = not (ends[1] - ends[0] > _SAME).any()
    if known.information is not None:
        numbers = {"se": errors.max(0)} if point else {"se_lower": errors[0], "se_upper": errors[1]}
        numbers["ci_lower"] = np.minimum(limits[0], ends[0])
        numbers["ci_upper"] = np.maximum(limits[1], ends[1])
    numbers |= {"value": ends[0]} if point else {"bound_lower": ends[0], "bound_upper": ends[1]}
    return qualify(Estimate(**numbers, cautions={}, failures={}), known.cautions, failures)
