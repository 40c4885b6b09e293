"""Bounds on log ratios of the behaviour behind partial-interval scores."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sclang.estimators import case_level
from sclang.estimators.estimate import Estimate, changed
from sclang.routines.case_level.pairs import Pairs
from sclang.routines.case_level.ratios import truncated_answer, truncation
from sclang.routines.findings import Answer, Findings

# Claims that at most some share of interims is shorter than some time, as (time, share).
type ShortInterims = tuple[tuple[float, float], ...]
type Bounding = tuple[str, float]  # the zero rule and the level of the interval


def incidence(
    pairs: Pairs, longest: float, short: ShortInterims, bias_correct: bool, bounding: Bounding
) -> Answer:
    limits = _limits(pairs, 0.0, longest, short)
    return _bounds(pairs, case_level.incidence_bounds, bounding, limits, bias_correct=bias_correct)


def prevalence(
    pairs: Pairs,
    shortest: float,
    longest: float | None,
    short: ShortInterims | None,
    bias_correct: bool,
    bounding: Bounding,
) -> Answer:
    limits = _limits(pairs, shortest, longest, short)
    return _bounds(pairs, case_level.prevalence_bounds, bounding, limits, bias_correct=bias_correct)


def odds(
    pairs: Pairs,
    shortest: float,
    longest: float | None,
    short: ShortInterims | None,
    bounding: Bounding,
) -> Answer:
    return _bounds(
        pairs, case_level.prevalence_odds_bounds, bounding, _limits(pairs, shortest, longest, short)
    )


def interim(pairs: Pairs, bias_correct: bool, bounding: Bounding) -> Answer:
    return _bounds(pairs, case_level.interim_bounds, bounding, bias_correct=bias_correct)


def tightest(answers: tuple[Answer, ...], confidence: float) -> Answer:
    """Every rule's bounds hold, so the effect lies in all of them."""

    def common(rivals: tuple[Findings, ...]) -> Findings:
        first = rivals[0]
        if first.refusal:
            return first
        flat = [changed(findings.estimate, np.ravel) for findings in rivals]
        estimate = case_level.intersect(flat, confidence=confidence)
        return replace(
            first,
            estimate=changed(estimate, lambda members: members.reshape(len(first.units), -1)),
            method=f"the tightest of: {' | '.join(str(findings.method) for findings in rivals)}",
        )

    return list(map(common, zip(*answers, strict=True)))


def _bounds(
    pairs: Pairs,
    estimator: Callable[..., Estimate],
    bounding: Bounding,
    *limits: case_level.StreamLimits,
    **options: Any,
) -> Answer:
    zero_rule, confidence = bounding
    estimate = estimator(
        *pairs.summaries, *limits, truncation(pairs, zero_rule), confidence=confidence, **options
    )
    method = f"{estimator.__name__.replace('_', ' ')} from interval scores"
    return truncated_answer(pairs, estimate, method, options.get("bias_correct", False), confidence)


def _limits(
    pairs: Pairs, shortest: float, longest: float | None, short: ShortInterims | None
) -> case_level.StreamLimits:
    """A claim about a longer time also limits the interims that are shorter than the interval."""
    interval = pairs.members(pairs.data.measurement.settings["active"])
    share = np.ones(len(interval))
    for below, limit in short or ():
        share = np.where(interval <= below * (1 + 1e-9), np.minimum(share, limit), share)
    return case_level.StreamLimits(
        interval, shortest, np.inf if longest is None else longest, share
    )
