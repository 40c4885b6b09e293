"""Moment estimates of the parts of the between-case standardised mean difference."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.between_case.effect_size import Ratio, hedges_correction
from sclang.estimators.between_case.moments_covariance import LARGEST_AUTOCORRELATION, Moments
from sclang.estimators.between_case.moments_hps import contrast_and_total, hps_moments
from sclang.estimators.between_case.moments_layout import (
    MomentLayoutError,
    Obstacle,
    Runs,
    require_both_conditions,
)
from sclang.estimators.between_case.terms import HierarchicalModel, Term
from sclang.estimators.panel import Panel
lazy from sclang.estimators.between_case.moments_robust import robust_moments

__all__ = [
    "MomentFit",
    "MomentLayoutError",
    "Obstacle",
    "Order",
    "hps_range",
    "is_hps_model",
    "moment_ratio",
]

# How conditions follow each other, as a design declares it.
type Order = Literal["one_way", "any", "alternates"]

_LEVEL_AND_TREATMENT = frozenset({Term(), Term(treatment=1)})
_LEVEL_BY_CASE = (("case", (Term(),)),)

# A standard deviation this small, relative to the outcomes, is rounding error.
_ROUNDING = 1e-12
# No correlation outlasts this gap, so a longer one, such as a mistyped date, need cost no more.
_UNCORRELATED_GAP = 4000

NOT_FINITE = "Some outcomes are not finite numbers. Correct them, or mark them as missing."
NO_WITHIN_VARIATION = (
    "The outcome does not vary within phases beyond what the model fits exactly, so it cannot be "
    "standardised. Use an effect size that needs no variance, such as an overlap index."
)
NO_TOTAL_VARIANCE = (
    "The moment estimate of the variance across cases is not positive, so the effect cannot be "
    "standardised. Estimate by REML or, if slopes vary by case, choose an earlier time B."
)
NO_BETWEEN_VARIANCE = (
    "The variance between cases is estimated as zero: cases differ no more than the variation "
    "within them explains."
)
NOT_STATIONARY = (
    "The estimated autocorrelation reached 1 and was held at 0.99, so the standard error is "
    "unreliable. The series may have trends that the model leaves out."
)
EXTRAPOLATED = (
    "Time B is outside the occasions on which cases can be compared, so the variance across cases "
    "is extrapolated and can be very imprecise. Choose an earlier B, or estimate by REML."
)


class MomentFit(NamedTuple):
    """One entry for each member of a batch, NaN for those in `failures`.

    The variances are those of an untreated case at time B. `autocorrelation` is at lag one.
    """

    ratio: Ratio
    autocorrelation: Floats
    within_variance: Floats
    between_variance: Floats
    intraclass_correlation: Floats
    cautions: Mapping[str, Mask]
    failures: Mapping[str, Mask]


def is_hps_model(model: HierarchicalModel, order: Order) -> bool:
    """Whether the Hedges-Pustejovsky-Shadish estimators apply, rather than that of section 7.1.

    They take means within phases, which an alternating design does not have.
    """
    return (
        order != "alternates"
        and set(model.fixed) == _LEVEL_AND_TREATMENT
        and model.random == _LEVEL_BY_CASE
        and model.errors != "ma1"
    )


def moment_ratio(
    panel: Panel,
    model: HierarchicalModel,
    outcomes: Floats,
    start: float,
    end: float,
    order: Order,
) -> MomentFit:
    """Estimate from `outcomes` (observed rows by batch), with A = `start` and B = `end`.

    Raises `MomentLayoutError` where the layout or the model rules the estimator out.
    """
    _require_supported(panel, model)
    cases = Runs.of(panel.case[panel.observed])
    require_both_conditions(panel, cases)
    clock = _clock(panel, model)
    # Degenerate members divide by zero on the way; they are named and blanked afterwards.
    with np.errstate(all="ignore"):
        if is_hps_model(model, order):
            moments = hps_moments(panel, cases, clock, outcomes, model.errors, order == "any")
        else:
            moments = robust_moments(panel, cases, clock, outcomes, model, start, end)
        return _judged(moments, np.abs(outcomes).max(axis=0))


def hps_range(
    panel: Panel, model: HierarchicalModel, outcomes: Floats, order: Order
) -> tuple[Floats, Floats]:
    """Two values between which the corrected estimate lies, found without visiting pairs of rows.

    The df are fewest if the sample variances of all the groups correlate perfectly.
    """
    _require_supported(panel, model)
    with np.errstate(all="ignore"):
        parts = contrast_and_total(panel, _clock(panel, model), outcomes, order == "any")
        spare = parts.groups.runs.sizes - 1
        least_df = np.asarray(spare.sum() / np.sqrt(spare).sum()) ** 2
        delta = parts.contrast @ outcomes / np.sqrt(parts.total)
        return delta * (hedges_correction(least_df) if least_df > 1 else 0), delta


def _require_supported(panel: Panel, model: HierarchicalModel) -> None:
    if panel.case[-1] == 0:
        raise MomentLayoutError(Obstacle.ONE_CASE)
    if panel.series[-1] != panel.case[-1]:
        several = np.bincount(panel.case[panel.series_starts]) > 1
        raise MomentLayoutError(Obstacle.NESTING, tuple(several.nonzero()[0].tolist()))
    if [level for level, _ in model.random] != ["case"]:
        raise MomentLayoutError(Obstacle.NESTING)
    if model.by_phase:
        raise MomentLayoutError(Obstacle.BY_PHASE)
    if model.decay is None and model.decays:
        raise MomentLayoutError(Obstacle.UNKNOWN_DECAY)


def _clock(panel: Panel, model: HierarchicalModel) -> Integers:
    """Whole-number times. Independent errors allow any times, and need only their order."""
    time = panel.time[panel.observed]
    if model.errors == "independent":
        return np.unique(time).searchsorted(time)
    steps = np.floor(time - time.min() + 0.5)
    order = steps.argsort()
    ordered = steps[order]
    gaps = ordered[1:] - ordered[:-1]
    gaps = np.minimum(gaps, _UNCORRELATED_GAP)
    clock = np.zeros(len(time), np.intp)
    clock[order[1:]] = gaps.cumsum()
    return clock


def _judged(moments: Moments, magnitude: Floats) -> MomentFit:
    finite = np.isfinite(magnitude)
    floor = (_ROUNDING * magnitude) ** 2
    varies = moments.residual_variance > floor
    sound = varies & (moments.total_variance > floor)
    blank = np.where(sound, 1.0, np.nan)
    total, within = moments.total_variance * blank, moments.within_variance * blank
    between = np.maximum(total - within, 0)
    autocorrelation = moments.autocorrelation * blank
    cautions = {
        NO_BETWEEN_VARIANCE: between == 0,
        NOT_STATIONARY: autocorrelation >= LARGEST_AUTOCORRELATION,
        EXTRAPOLATED: sound & moments.extrapolated,
    }
    failures = {
        NOT_FINITE: ~finite,
        NO_WITHIN_VARIATION: finite & ~varies,
        NO_TOTAL_VARIANCE: varies & ~sound,
    }
    numerator_se = np.sqrt(moments.numerator_variance) * blank
    return MomentFit(
        Ratio(moments.numerator * blank, numerator_se, total, moments.df * blank),
        autocorrelation,
        within,
        between,
        between / total,
        {sentence: members for sentence, members in cautions.items() if np.count_nonzero(members)},
        {sentence: members for sentence, members in failures.items() if np.count_nonzero(members)},
    )
