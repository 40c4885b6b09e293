"""Bounds on log ratios from partial-interval proportions (Pustejovsky, 2013, section 5.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.case_level.answers import standard_error
from sclang.estimators.case_level.links import complementary_log_log, contrast, log_mean, log_odds
from sclang.estimators.case_level.summary import PhaseSummary
from sclang.estimators.case_level.truncation import (
    UNKNOWN_RESOLUTION,
    TruncatedPhases,
    Truncation,
    truncate,
)
from sclang.estimators.estimate import Estimate, Reasons, critical_value, merge, qualify

UNBOUNDED = (
    "The assumptions are too weak to bound this effect, so its limits are infinite. Prevalence "
    "needs a lower limit above zero on the mean duration; incidence needs an upper limit on it, "
    "and a limit below 100% on the share of interims shorter than this series' interval. For "
    "whole intervals, exchange duration and interim."
)
EMPTY_INTERSECTION = (
    "The bounds that follow from the different assumptions have no value in common, so the data "
    "speak against at least one of them. Drop or weaken an assumption."
)
NARROW_GAP = (
    "The bounds that follow from the different assumptions miss each other, but only within "
    "sampling error. The bounds shown span the gap between them."
)
BAD_INTERVAL = "The active length of the intervals is missing or not positive. Check the recording."
BAD_DURATIONS = (
    "The limits on the mean duration must not be negative, and the lower must not exceed the "
    "upper. Check the assumption."
)
BAD_SHARE = "The share of short interims must be between 0 and 100%. Check the assumption."

type End = tuple[Floats, Floats]  # a bound and its sampling variance


@dataclass(frozen=True)
class StreamLimits:
    """The active length of an interval, and what is assumed of the behaviour in both conditions.

    Durations share one unit. `max_short_interims` limits the share of interim times that are
    shorter than `interval`. The defaults assume nothing.
    """

    interval: Floats | float
    min_duration: Floats | float = 0.0
    max_duration: Floats | float = np.inf
    max_short_interims: Floats | float = 1.0

    def overcount(self) -> tuple[Floats, Floats]:
        """The least and most by which the record overstates prevalence, as shares of it: (B.4)."""
        least = np.divide((1 - self.max_short_interims) * self.interval, self.max_duration)
        return least, np.divide(self.interval, self.min_duration)

    def failures(self) -> dict[str, Mask]:
        interval = np.asarray(self.interval)
        shortest, share = np.asarray(self.min_duration), np.asarray(self.max_short_interims)
        ordered = (shortest >= 0) & (shortest <= self.max_duration) & np.isfinite(shortest)
        return {
            BAD_INTERVAL: ~(np.isfinite(interval) & (interval > 0)),
            BAD_DURATIONS: ~ordered,
            BAD_SHARE: ~((share >= 0) & (share <= 1)),
        }


@np.errstate(all="ignore")
def incidence_bounds(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    limits: StreamLimits,
    truncation: Truncation = UNKNOWN_RESOLUTION,
    *,
    bias_correct: bool = True,
    confidence: float = 0.95,
) -> Estimate:
    """The log incidence ratio, given upper limits on duration and on short interims: (5.13)."""
    half_width = np.log1p(np.divide(limits.max_duration, limits.interval)) - np.log1p(
        -limits.max_short_interims
    )
    phases = truncate(baseline, treatment, truncation, proportions=True, below_one=False)
    ends = _around_response_ratio(phases, half_width, bias_correct)
    return _bounds(*ends, phases, limits.failures(), confidence)


@np.errstate(all="ignore")
def prevalence_bounds(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    limits: StreamLimits,
    truncation: Truncation = UNKNOWN_RESOLUTION,
    *,
    bias_correct: bool = True,
    confidence: float = 0.95,
) -> Estimate:
    """The log prevalence ratio, given at least a lower limit on duration: (5.14)."""
    least, most = limits.overcount()
    half_width = np.where(np.isinf(most), np.inf, np.log1p(most) - np.log1p(least))
    phases = truncate(baseline, treatment, truncation, proportions=True, below_one=False)
    ends = _around_response_ratio(phases, half_width, bias_correct)
    return _bounds(*ends, phases, limits.failures(), confidence)


@np.errstate(all="ignore")
def prevalence_odds_bounds(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    limits: StreamLimits,
    truncation: Truncation = UNKNOWN_RESOLUTION,
    *,
    confidence: float = 0.95,
) -> Estimate:
    """The log prevalence odds ratio, given at least a lower limit on duration: (5.16), (5.17)."""
    least, most = limits.overcount()
    least = np.where(np.isinf(most), 0.0, least)
    # Where the record surely overstates prevalence, a mean of 100% has finite odds as it stands.
    below_one = np.isfinite(truncation.resolution) | (least == 0)
    phases = truncate(baseline, treatment, truncation, proportions=True, below_one=below_one)
    lower = contrast(log_odds(phases.baseline, least), log_odds(phases.treatment, most), False)
    upper = contrast(log_odds(phases.baseline, most), log_odds(phases.treatment, least), False)
    return _bounds(lower, upper, phases, limits.failures(), confidence)


@np.errstate(all="ignore")
def interim_bounds(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    truncation: Truncation = UNKNOWN_RESOLUTION,
    *,
    bias_correct: bool = True,
    confidence: float = 0.95,
) -> Estimate:
    """The log interim ratio, given unchanged duration and exponential interims: (5.18), (5.19).

    The ratio is baseline over treatment. With duration unchanged it equals the log prevalence
    odds ratio, so these bounds serve for both.
    """
    phases = truncate(baseline, treatment, truncation, proportions=True, below_one=True)
    long_events, brief_events = (
        np.array(contrast(link(phases.baseline), link(phases.treatment), bias_correct))
        for link in (log_odds, complementary_log_log)
    )
    in_order = long_events[0] <= brief_events[0]
    lower, lower_variance = np.where(in_order, long_events, brief_events)
    upper, upper_variance = np.where(in_order, brief_events, long_events)
    return _bounds((lower, lower_variance), (upper, upper_variance), phases, {}, confidence)


def intersect(bounds: Sequence[Estimate], *, confidence: float = 0.95) -> Estimate:
    """The tightest of several bounds on one quantity. Each end keeps its own standard error."""
    lowers = np.array([(each.bound_lower, each.se_lower) for each in bounds], dtype=float)
    uppers = np.array([(each.bound_upper, each.se_upper) for each in bounds], dtype=float)
    members = np.arange(lowers.shape[-1])
    lower, se_lower = lowers[lowers[:, 0].argmax(axis=0), :, members].T
    upper, se_upper = uppers[uppers[:, 0].argmin(axis=0), :, members].T
    cautions = merge(*(each.cautions for each in bounds))
    cautions[UNBOUNDED] = np.isinf(lower) | np.isinf(upper)
    # Estimated ends can cross even where every assumption is true.
    cautions[NARROW_GAP] = crossed = lower > upper
    refuted = crossed & ~(lower - upper <= critical_value(confidence) * (se_lower + se_upper))
    failures = merge(*(each.failures for each in bounds), {EMPTY_INTERSECTION: refuted})
    lower, upper, se_lower, se_upper = np.where(
        crossed, (upper, lower, se_upper, se_lower), (lower, upper, se_lower, se_upper)
    )
    return qualify(_with_interval(lower, upper, se_lower, se_upper, confidence), cautions, failures)


def _around_response_ratio(
    phases: TruncatedPhases, half_width: Floats, bias_correct: bool
) -> tuple[End, End]:
    centre, variance = contrast(log_mean(phases.baseline), log_mean(phases.treatment), bias_correct)
    return (centre - half_width, variance), (centre + half_width, variance)


def _bounds(
    lower: End, upper: End, phases: TruncatedPhases, failures: Reasons, confidence: float
) -> Estimate:
    se_lower, lower_cautions = standard_error(lower[1])
    se_upper, upper_cautions = standard_error(upper[1])
    unbounded = {UNBOUNDED: np.isinf(lower[0]) | np.isinf(upper[0])}
    return qualify(
        _with_interval(lower[0], upper[0], se_lower, se_upper, confidence),
        merge(unbounded, phases.cautions, lower_cautions, upper_cautions),
        merge(failures, phases.failures),
    )


def _with_interval(
    lower: Floats, upper: Floats, se_lower: Floats, se_upper: Floats, confidence: float
) -> Estimate:
    multiplier = critical_value(confidence)
    return Estimate(
        ci_lower=lower - multiplier * se_lower,
        ci_upper=upper + multiplier * se_upper,
        bound_lower=lower,
        bound_upper=upper,
        se_lower=se_lower,
        se_upper=se_upper,
    )
