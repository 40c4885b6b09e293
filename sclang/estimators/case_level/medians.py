"""The log ratio of phase medians, with the standard error of Bonett and Price."""

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.case_level.answers import NO_VARIATION, SINGLE_POINT, on_raw_phases
from sclang.estimators.estimate import Estimate, qualify, wald

MEDIAN_NOT_POSITIVE = (
    "A phase has a median of zero or less, so the ratio of medians has no logarithm. Use the log "
    "response ratio or an overlap index."
)
LOW_VALUES_NOT_POSITIVE = (
    "The lower values of a phase are zero or less, so the ratio of medians has no standard error "
    "or interval."
)


@on_raw_phases
@np.errstate(all="ignore")
def log_median_ratio(baseline: Floats, treatment: Floats, *, confidence: float = 0.95) -> Estimate:
    """The log of treatment median over baseline median."""
    baseline_log, baseline_variance = _log_median(baseline)
    treatment_log, treatment_variance = _log_median(treatment)
    value = treatment_log - baseline_log
    variance = baseline_variance + treatment_variance
    single = np.full(value.shape, min(len(baseline), len(treatment)) == 1)
    se = np.where(np.isfinite(variance) & (variance > 0), np.sqrt(variance), np.nan)
    cautions = {
        SINGLE_POINT: single,
        LOW_VALUES_NOT_POSITIVE: ~np.isfinite(variance) & ~single,
        NO_VARIATION: variance == 0,
    }
    failures = {MEDIAN_NOT_POSITIVE: ~np.isfinite(value)}
    return qualify(wald(value, se, confidence), cautions, failures)


def _log_median(phase: Floats) -> tuple[Floats, Floats]:
    """The log median, and its variance from the width of a distribution-free interval."""
    count = len(phase)
    ordered = np.sort(phase, axis=0)
    median = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    depth = max(1, round(count / 2 - count**0.5))
    quantile = -special.ndtri(special.bdtr(depth - 1, count, 0.5))
    width = np.log(ordered[-depth]) - np.log(ordered[depth - 1])
    return np.log(median), (width / (2 * quantile)) ** 2
