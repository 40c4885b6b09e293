"""Non-overlap of all pairs (NAP) and its rescaling, Tau. Higher outcomes are better."""

from dataclasses import replace
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.case_level.answers import SINGLE_POINT, on_raw_phases
from sclang.estimators.case_level.pairs import Ranking, rank, rounding_error
from sclang.estimators.estimate import Estimate, critical_value

type NapError = Literal["unbiased", "hanley", "null"]

NO_OVERLAP = (
    "The phases do not overlap at all, so the index cannot tell a large effect from a larger one."
)

# Each step gains about a digit.
_SCORE_STEPS = 10


@on_raw_phases
def nap(
    baseline: Floats, treatment: Floats, *, se: NapError = "unbiased", confidence: float = 0.95
) -> Estimate:
    """The share of pairs in which the treatment observation is higher, a tie counting half."""
    ranking = rank(baseline, treatment, rounding_error(baseline, treatment))
    return nap_of_ranking(ranking, len(baseline), len(treatment), se, confidence)


def tau(
    baseline: Floats, treatment: Floats, *, se: NapError = "unbiased", confidence: float = 0.95
) -> Estimate:
    """NAP on a scale from -1 to 1."""
    return nap_to_tau(nap(baseline, treatment, se=se, confidence=confidence))


def nap_to_tau(estimate: Estimate) -> Estimate:
    def stretch(share: Floats | None, shift: int = -1) -> Floats | None:
        return None if share is None else 2 * share + shift

    return replace(
        estimate,
        value=stretch(estimate.value),
        se=stretch(estimate.se, shift=0),
        ci_lower=stretch(estimate.ci_lower),
        ci_upper=stretch(estimate.ci_upper),
    )


def overlap_cautions(separated: Mask, n_baseline: int, n_treatment: int) -> dict[str, Mask]:
    """What to beware of in any overlap index."""
    single = np.full(separated.shape, min(n_baseline, n_treatment) == 1)
    return {NO_OVERLAP: separated, SINGLE_POINT: single}


def nap_of_ranking(
    ranking: Ranking, n_baseline: int, n_treatment: int, se: NapError, confidence: float
) -> Estimate:
    value = (ranking.wins + ranking.ties / 2) / (n_baseline * n_treatment)
    cautions = overlap_cautions((value == 0) | (value == 1), n_baseline, n_treatment)
    if min(n_baseline, n_treatment) == 1:
        error, lower, upper = np.full((3, len(value)), np.nan)
    else:
        error = np.sqrt(_variance(ranking, value, n_baseline, n_treatment, se))
        lower, upper = _score_interval(value, n_baseline, n_treatment, confidence)
    return Estimate(value, error, ci_lower=lower, ci_upper=upper, cautions=cautions)


def _variance(
    ranking: Ranking, value: Floats, n_baseline: int, n_treatment: int, method: NapError
) -> Floats:
    pairs = n_baseline * n_treatment
    if method == "null":
        return np.full(value.shape, (n_baseline + n_treatment + 1) / (12 * pairs))
    # Each observation's placement is the NAP of its own pairs.
    baseline_beneath = (ranking.baseline_below + ranking.baseline_up_to) / 2
    treatment_beneath = (ranking.all_below + ranking.all_up_to) / 2 - baseline_beneath
    placements = np.where(
        ranking.treated, baseline_beneath / n_baseline, 1 - treatment_beneath / n_treatment
    )
    squares = (placements - value) ** 2
    among_baseline = (squares * ~ranking.treated).sum(axis=0) / n_baseline
    among_treatment = (squares * ranking.treated).sum(axis=0) / n_treatment
    # Half a pair inside the ends, so that complete non-overlap keeps some uncertainty.
    inside = np.minimum(np.maximum(value, 0.5 / pairs), 1 - 0.5 / pairs)
    bernoulli = inside * (1 - inside)
    if method == "hanley":
        spread = (n_treatment - 1) * among_baseline + (n_baseline - 1) * among_treatment
        return (bernoulli + spread) / pairs
    among_pairs = value * (1 - value) - ranking.ties / (4 * pairs)
    spread = n_treatment * among_baseline + n_baseline * among_treatment - 2 * among_pairs
    return (bernoulli + spread) / ((n_baseline - 1) * (n_treatment - 1))


def _score_interval(
    value: Floats, n_baseline: int, n_treatment: int, confidence: float
) -> tuple[Floats, Floats]:
    """Newcombe's score interval: Wilson's, with a variance factor that depends on the limit.

    The factor varies little, so solving Wilson's quadratic and updating it converges fast.
    The upper limit is the lower limit of 1 - NAP, reflected.
    """
    shares = np.array([value, 1 - value])
    scale = float(critical_value(confidence)) ** 2 / (2 * n_baseline * n_treatment)
    extra = (n_baseline + n_treatment) / 2 - 1
    squared, twice_bernoulli = shares**2, 2 * shares * (1 - shares)
    limits = shares
    for _ in range(_SCORE_STEPS):
        # (1 - x)/(2 - x) + x/(1 + x) equals 2 - 3/(2 + x(1 - x)).
        weight = scale * (1 + 2 * extra) - 3 * scale * extra / (2 + limits - limits * limits)
        limits = squared / (shares + weight + np.sqrt(weight * (twice_bernoulli + weight)))
    return limits[0], 1 - limits[1]
