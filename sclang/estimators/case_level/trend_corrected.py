"""Tau-U and baseline-corrected Tau. Both use the order of the observations, not their times."""

from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.case_level.all_pairs import (
    NapError,
    nap_of_ranking,
    nap_to_tau,
    overlap_cautions,
)
from sclang.estimators.case_level.answers import NO_VARIATION, failed, on_raw_phases
from sclang.estimators.case_level.pairs import Ranking, dominance, rank, rounding_error, trend_score
from sclang.estimators.estimate import Estimate, qualify, wald

OUTSIDE_RANGE = (
    "The trend correction has taken Tau-U outside -1 to 1. Dividing by all pairs keeps it inside."
)
SLOPE_TAKEN_AS_KNOWN = (
    "The standard error takes the baseline's slope as known, so it is far too small and the "
    "interval far too narrow, however long the series. Do not use it to test for an effect."
)
NO_SLOPE = "A baseline of one observation has no trend to correct for. Use Tau or NAP."

# Detrended outcomes closer than this share of the outcome's range are tied.
_TIED_SHARE = 1e-10
_SLOPES_AT_ONCE = 2**21


@on_raw_phases
def tau_u(
    baseline: Floats, treatment: Floats, *, denominator: Literal["mn", "all_pairs"] = "mn"
) -> Estimate:
    """Tau less the baseline's own trend, over the pairs between phases or all pairs counted."""
    tolerance = rounding_error(baseline, treatment)
    between = dominance(baseline, treatment, tolerance)
    pairs = len(baseline) * len(treatment)
    cautions = overlap_cautions(np.abs(between) == pairs, len(baseline), len(treatment))
    if denominator == "all_pairs":
        pairs += len(baseline) * (len(baseline) - 1) // 2
    value = (between - trend_score(baseline, tolerance)) / pairs
    return Estimate(value, cautions=cautions | {OUTSIDE_RANGE: np.abs(value) > 1})


@on_raw_phases
def tau_bc(
    baseline: Floats,
    treatment: Floats,
    *,
    variant: Literal["nonoverlap", "kendall"] = "nonoverlap",
    se: NapError = "unbiased",
    confidence: float = 0.95,
) -> Estimate:
    """Tau, or Kendall's tau-b with phase, once the baseline's slope is taken from both phases.

    `se` applies to the `nonoverlap` variant.
    """
    n_baseline = len(baseline)
    if n_baseline == 1:
        return failed(baseline, NO_SLOPE)
    outcomes = np.concatenate([baseline, treatment])
    trend = baseline_slope(baseline) * np.arange(len(outcomes))[:, None]
    residuals = outcomes - outcomes[0] - trend
    # The slope's rounding error grows with each step that it is carried forward.
    tolerance = _TIED_SHARE * np.ptp(outcomes, axis=0) + len(outcomes) * rounding_error(outcomes)
    ranking = rank(residuals[:n_baseline], residuals[n_baseline:], tolerance)
    if variant == "kendall":
        found = _kendall(ranking, n_baseline, len(treatment), confidence)
    else:
        found = nap_to_tau(nap_of_ranking(ranking, n_baseline, len(treatment), se, confidence))
    assert found.se is not None
    return qualify(found, {SLOPE_TAKEN_AS_KNOWN: ~np.isnan(found.se)}, {})


def baseline_slope(baseline: Floats) -> Floats:
    """The Theil-Sen slope per observation: the median slope of all pairs. NaN without a pair."""
    count, batch = baseline.shape
    pairs = count * (count - 1) // 2
    medians = np.full(batch, np.nan)
    if pairs:
        width = max(1, _SLOPES_AT_ONCE // pairs)
        for first in range(0, batch, width):
            members = slice(first, first + width)
            medians[members] = _median_slope(baseline[:, members].T, pairs)
    return medians


def _median_slope(members: Floats, pairs: int) -> Floats:
    batch, count = members.shape
    slopes = np.empty((batch, pairs))
    filled = 0
    for lag in range(1, count):
        slopes[:, filled : filled + count - lag] = (members[:, lag:] - members[:, :-lag]) / lag
        filled += count - lag
    return np.median(slopes, axis=1, overwrite_input=True)


def _kendall(ranking: Ranking, n_baseline: int, n_treatment: int, confidence: float) -> Estimate:
    pairs = n_baseline * n_treatment
    score = 2 * ranking.wins + ranking.ties - pairs
    untied = ranking.all_below.sum(axis=0)
    value = score / np.sqrt(float(pairs) * np.maximum(untied, 1))
    degenerate = (untied == 0) | (np.abs(value) == 1)
    variance = 2 * (1 - value**2) / (n_baseline + n_treatment)
    se = np.sqrt(np.where(degenerate | (n_treatment == 1), np.nan, variance))
    cautions = overlap_cautions(np.abs(score) == pairs, n_baseline, n_treatment)
    return qualify(wald(value, se, confidence), cautions | {NO_VARIATION: degenerate}, {})
