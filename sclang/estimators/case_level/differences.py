"""The difference of phase means, scaled by a standard deviation or by the distance to a goal."""

from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.case_level.answers import standard_error
from sclang.estimators.case_level.summary import NEGLIGIBLE, PhaseSummary, summary_failures
from sclang.estimators.estimate import Estimate, critical_value, qualify, wald

NO_STANDARD_DEVIATION = (
    "The standard deviation that would scale the difference is unknown: there are too few "
    "observations, or no variance was reported. Use a ratio or an overlap index."
)
ZERO_VARIANCE = {
    "baseline": (
        "The baseline has zero variance, so the difference cannot be standardised by it. Use the "
        "pooled standard deviation if the treatment phase varies, or an overlap index."
    ),
    "pooled": (
        "Both phases have zero variance, so the difference cannot be standardised. Use an overlap "
        "index."
    ),
}
ONE_DEGREE_OF_FREEDOM = (
    "The standard deviation has one degree of freedom, where the small-sample correction would "
    "make any effect zero. Turn the correction off, or use a ratio or an overlap index."
)
TWO_DEGREES_OF_FREEDOM = (
    "The standard deviation has at most two degrees of freedom, so the estimate has no finite "
    "variance and the approximate standard error understates its uncertainty."
)
ONE_PHASE_CONSTANT = (
    "One phase does not vary, so the pooled standard deviation understates the variation in the "
    "other and enlarges the effect."
)
NO_GOAL = "The goal is not a finite number. Give the level that the treatment aims for."
GOAL_AT_BASELINE = (
    "The baseline mean already equals the goal, so there is no distance to cover. Check the goal."
)
GOAL_NEAR_BASELINE = (
    "The goal is within sampling error of the baseline mean, so the percentage is unstable and "
    "its interval is unreliable."
)


@np.errstate(all="ignore")
def mean_difference(baseline: PhaseSummary, treatment: PhaseSummary, confidence: float) -> Estimate:
    """The difference of means, with Welch's standard error and degrees of freedom."""
    phases = baseline, treatment
    errors = [phase.known_variance / phase.count for phase in phases]
    se, cautions = standard_error(errors[0] + errors[1])
    df = se**4 / sum(
        error**2 / (phase.count - 1) for error, phase in zip(errors, phases, strict=True)
    )
    estimate = wald(treatment.mean - baseline.mean, se, confidence, df)
    return qualify(estimate, cautions, summary_failures(baseline, treatment))


@np.errstate(all="ignore")
def within_case_smd(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    *,
    sd: Literal["baseline", "pooled"] = "baseline",
    bias_correct: bool = True,
    confidence: float = 0.95,
) -> Estimate:
    """The difference of means in standard deviations of the case's own outcome."""
    size = np.maximum(np.abs(baseline.mean), np.abs(treatment.mean))

    def is_zero(variance: Floats) -> Mask:
        return np.sqrt(variance) <= NEGLIGIBLE * size

    if sd == "baseline":
        df = baseline.count - 1
        variance = baseline.known_variance
        variance_ratio = treatment.known_variance / variance
        one_constant = np.zeros(size.shape, dtype=bool)
    else:
        df = baseline.count + treatment.count - 2
        variance = (_sum_of_squares(baseline) + _sum_of_squares(treatment)) / df
        variance_ratio = np.ones(size.shape)
        one_constant = is_zero(baseline.known_variance) | is_zero(treatment.known_variance)
    correction = 1 - 3 / (4 * df - 1) if bias_correct else 1.0
    value = correction * (treatment.mean - baseline.mean) / np.sqrt(variance)
    from_means = 1 / baseline.count + variance_ratio / treatment.count
    se, cautions = standard_error(correction**2 * (from_means + value**2 / (2 * df)))
    cautions |= {TWO_DEGREES_OF_FREEDOM: df <= 2, ONE_PHASE_CONSTANT: one_constant}
    failures = summary_failures(baseline, treatment) | {
        NO_STANDARD_DEVIATION: np.isnan(variance),
        ZERO_VARIANCE[sd]: is_zero(variance),
        ONE_DEGREE_OF_FREEDOM: (df <= 1) & bias_correct,
    }
    return qualify(wald(value, se, confidence), cautions, failures)


@np.errstate(all="ignore")
def percent_of_goal(
    baseline: PhaseSummary,
    treatment: PhaseSummary,
    goal: Floats | float,
    *,
    se: Literal["delta", "no_covariance"] = "delta",
    confidence: float = 0.95,
) -> Estimate:
    """How much of the way from the baseline mean to the goal the treatment mean has come.

    `no_covariance` ignores that the baseline mean is in both numerator and denominator.
    """
    distance = goal - baseline.mean
    progress = (treatment.mean - baseline.mean) / distance
    baseline_weight = (1 - progress) ** 2 if se == "delta" else 1 + progress**2
    baseline_error = baseline.known_variance / baseline.count
    treatment_error = treatment.known_variance / treatment.count
    variance = (treatment_error + baseline_weight * baseline_error) / distance**2
    error, cautions = standard_error(np.where(variance < NEGLIGIBLE**2, 0.0, variance))
    cautions[GOAL_NEAR_BASELINE] = distance**2 < critical_value(confidence) ** 2 * baseline_error
    size = np.fmax(np.abs(baseline.mean), np.sqrt(baseline_error))
    failures = summary_failures(baseline, treatment) | {
        NO_GOAL: ~np.isfinite(distance),
        GOAL_AT_BASELINE: np.abs(distance) <= NEGLIGIBLE * size,
    }
    return qualify(wald(100 * progress, 100 * error, confidence), cautions, failures)


def _sum_of_squares(phase: PhaseSummary) -> Floats:
    return np.where(phase.count > 1, (phase.count - 1) * phase.variance, 0.0)
