"""Log ratios of phase means and of their odds (Pustejovsky, 2013, section 5.3)."""

from dataclasses import replace

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.case_level.answers import standard_error
from sclang.estimators.case_level.links import contrast, log_mean, log_odds
from sclang.estimators.case_level.summary import PhaseSummary
from sclang.estimators.case_level.truncation import (
    UNKNOWN_RESOLUTION,
    TruncatedPhases,
    Truncation,
    truncate,
)
from sclang.estimators.estimate import Estimate, merge, qualify, wald


@np.errstate(all="ignore")
def log_response_ratio(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    truncation: Truncation = UNKNOWN_RESOLUTION,
    *,
    proportions: Mask | bool = False,
    bias_correct: bool = True,
    confidence: float = 0.95,
) -> Estimate:
    """The log of treatment mean over baseline mean: (5.7) to (5.9).

    Members that are not `proportions` are counts or rates, and fail where the floor would
    replace a mean that is not zero.
    """
    phases = truncate(baseline, treatment, truncation, proportions=proportions, below_one=False)
    value, variance = contrast(log_mean(phases.baseline), log_mean(phases.treatment), bias_correct)
    return _point_estimate(value, variance, phases, confidence)


@np.errstate(all="ignore")
def log_odds_ratio(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    truncation: Truncation = UNKNOWN_RESOLUTION,
    *,
    bias_correct: bool = True,
    confidence: float = 0.95,
) -> Estimate:
    """The log ratio of the odds of two mean proportions: (5.10) to (5.12)."""
    phases = truncate(baseline, treatment, truncation, proportions=True, below_one=True)
    value, variance = contrast(log_odds(phases.baseline), log_odds(phases.treatment), bias_correct)
    return _point_estimate(value, variance, phases, confidence)


@np.errstate(over="ignore")
def percent_change(log_ratio: Estimate) -> Estimate:
    """A log ratio, or its bounds, as a change from baseline. The interval is not symmetric."""

    def percent(logarithm: Floats | None) -> Floats | None:
        return None if logarithm is None else 100 * np.expm1(logarithm)

    return replace(
        log_ratio,
        value=percent(log_ratio.value),
        ci_lower=percent(log_ratio.ci_lower),
        ci_upper=percent(log_ratio.ci_upper),
        bound_lower=percent(log_ratio.bound_lower),
        bound_upper=percent(log_ratio.bound_upper),
        se=None,
        se_lower=None,
        se_upper=None,
    )


def _point_estimate(
    value: Floats, variance: Floats, phases: TruncatedPhases, confidence: float
) -> Estimate:
    se, cautions = standard_error(variance)
    return qualify(wald(value, se, confidence), merge(phases.cautions, cautions), phases.failures)
