"""Transformed phase means, with their delta-method variances and second-order biases."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.case_level.summary import PhaseSummary


class LinkedMean(NamedTuple):
    value: Floats
    variance: Floats
    bias: Floats


def log_mean(phase: PhaseSummary) -> LinkedMean:
    slope = 1 / phase.mean
    return _expand(phase, np.log(phase.mean), slope, -(slope**2))


def log_odds(phase: PhaseSummary, overcount: Floats | float = 0.0) -> LinkedMean:
    """The log odds of a prevalence that the mean overstates by the factor 1 + `overcount`."""
    absence = 1 - phase.mean + overcount
    slope = 1 / phase.mean + 1 / absence
    curvature = 1 / absence**2 - 1 / phase.mean**2
    return _expand(phase, np.log(phase.mean) - np.log(absence), slope, curvature)


def complementary_log_log(phase: PhaseSummary) -> LinkedMean:
    hazard = -np.log1p(-phase.mean)
    slope = 1 / ((1 - phase.mean) * hazard)
    return _expand(phase, np.log(hazard), slope, (hazard - 1) * slope**2)


def contrast(
    baseline: LinkedMean, treatment: LinkedMean, bias_correct: bool
) -> tuple[Floats, Floats]:
    """Treatment minus baseline, and its sampling variance."""
    value = treatment.value - baseline.value
    if bias_correct:
        value = value - (treatment.bias - baseline.bias)
    return value, baseline.variance + treatment.variance


def _expand(phase: PhaseSummary, value: Floats, slope: Floats, curvature: Floats) -> LinkedMean:
    variance_of_mean = phase.variance / phase.count
    bias = np.where(np.isnan(variance_of_mean), 0.0, curvature * variance_of_mean / 2)
    return LinkedMean(value, slope**2 * variance_of_mean, bias)
