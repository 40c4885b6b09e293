"""The cautions and failures that case-level indices share."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.case_level.summary import NO_PHASE, NOT_NUMBERS
from sclang.estimators.estimate import Estimate, qualify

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


def on_raw_phases[**Options](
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
