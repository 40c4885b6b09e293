"""Putting estimates together with their cautions and failures."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import wraps
from typing import Concatenate, ParamSpec

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.case_level.summary import NO_PHASE, NOT_NUMBERS
from sclang.estimators.estimate import Estimate

Options = ParamSpec("Options")
Reasons = Mapping[str, Mask]

SINGLE_POINT = (
    "A phase has only one observation, so the estimate is very uncertain and has no standard "
    "error or interval."
)
NO_VARIANCE = (
    "A phase has only one observation or no reported variance, so there is no standard error or "
    "interval. In a log ratio, that phase also goes without a bias correction."
)
NO_VARIATION = (
    "The outcome varies too little within the phases to measure its uncertainty, so there is no "
    "standard error or interval."
)

_NUMBERS = [field.name for field in fields(Estimate) if field.name not in ("cautions", "failures")]


def merge(*groups: Reasons) -> dict[str, Mask]:
    """Each sentence once, concerning every member that it concerns in any group."""
    merged: dict[str, Mask] = {}
    for group in groups:
        for sentence, members in group.items():
            merged[sentence] = merged[sentence] | members if sentence in merged else members
    return merged


def qualify(estimate: Estimate, cautions: Reasons, failures: Reasons) -> Estimate:
    """Add reasons to an estimate, keeping only those that concern some member.

    A member that fails loses its numbers and its cautions, and keeps its first failure.
    """
    numbers = {name: array for name in _NUMBERS if (array := getattr(estimate, name)) is not None}
    sound = np.ones(next(iter(numbers.values())).shape, dtype=bool)
    first_failures = {}
    for sentence, members in merge(failures, estimate.failures).items():
        if np.count_nonzero(failing := members & sound):
            first_failures[sentence] = failing
            sound &= ~failing
    if first_failures:
        numbers = {name: np.where(sound, array, np.nan) for name, array in numbers.items()}
    standing = {
        sentence: concerned
        for sentence, members in merge(estimate.cautions, cautions).items()
        if np.count_nonzero(concerned := members & sound)
    }
    return Estimate(**numbers, cautions=standing, failures=first_failures)


def failed(outcomes: Floats, reason: str) -> Estimate:
    """The answer where one reason stops every member of the batch."""
    batch = outcomes.shape[1]
    return Estimate(np.full(batch, np.nan), failures={reason: np.ones(batch, dtype=bool)})


def all_finite(outcomes: Floats) -> Mask:
    return np.asarray(np.isfinite(outcomes).all(axis=0))


def standard_error(variance: Floats) -> tuple[Floats, dict[str, Mask]]:
    """The root of a sampling variance, or NaN and a caution: zero would claim certainty."""
    se = np.sqrt(np.where(variance > 0, variance, np.nan))
    return se, {NO_VARIANCE: np.isnan(variance), NO_VARIATION: variance <= 0}


def on_raw_phases(
    index: Callable[Concatenate[Floats, Floats, Options], Estimate],
) -> Callable[Concatenate[Floats, Floats, Options], Estimate]:
    """Spare an index of raw outcomes from empty phases and from values that are not numbers."""

    @wraps(index)
    def guarded(
        baseline: Floats, treatment: Floats, /, *args: Options.args, **options: Options.kwargs
    ) -> Estimate:
        if len(baseline) == 0 or len(treatment) == 0:
            return failed(baseline, NO_PHASE)
        finite = all_finite(baseline) & all_finite(treatment)
        baseline, treatment = np.where(finite, baseline, 0.0), np.where(finite, treatment, 0.0)
        return qualify(index(baseline, treatment, *args, **options), {}, {NOT_NUMBERS: ~finite})

    return guarded


def negate(estimate: Estimate, where: Mask | bool = True) -> Estimate:
    """The estimate of minus the quantity, for the members in `where`. Ends change places."""

    def swap(kept: Floats | None, opposite: Floats | None, sign: int = -1) -> Floats | None:
        if kept is None or opposite is None:
            return None
        return np.where(where, sign * opposite + 0.0, kept)  # adding zero turns -0.0 into 0.0

    return replace(
        estimate,
        value=swap(estimate.value, estimate.value),
        ci_lower=swap(estimate.ci_lower, estimate.ci_upper),
        ci_upper=swap(estimate.ci_upper, estimate.ci_lower),
        bound_lower=swap(estimate.bound_lower, estimate.bound_upper),
        bound_upper=swap(estimate.bound_upper, estimate.bound_lower),
        se_lower=swap(estimate.se_lower, estimate.se_upper, sign=1),
        se_upper=swap(estimate.se_upper, estimate.se_lower, sign=1),
    )
