"""Overlap indices with no standard error, on a scale of 0 to 1. Higher outcomes are better."""

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.case_level.all_pairs import overlap_cautions
from sclang.estimators.case_level.answers import on_raw_phases
from sclang.estimators.case_level.pairs import rank, rounding_error
from sclang.estimators.estimate import Estimate


@on_raw_phases
def pnd(baseline: Floats, treatment: Floats) -> Estimate:
    """Percentage of non-overlapping data: the share of treatment above the whole baseline."""
    above = treatment - baseline.max(axis=0) > rounding_error(baseline, treatment)
    return _index(above.mean(axis=0), baseline, treatment)


@on_raw_phases
def pem(baseline: Floats, treatment: Floats) -> Estimate:
    """Percentage exceeding the baseline median, a tie counting half."""
    excess = treatment - np.median(baseline, axis=0)
    tied = np.abs(excess) <= rounding_error(baseline, treatment)
    return _index(np.where(tied, 0.5, excess > 0).mean(axis=0), baseline, treatment)


@on_raw_phases
def pand(baseline: Floats, treatment: Floats) -> Estimate:
    """Percentage of all non-overlapping data: the largest share that can stay without overlap."""
    return _index(_share_kept(baseline, treatment), baseline, treatment)


@on_raw_phases
def ird(baseline: Floats, treatment: Floats) -> Estimate:
    """The robust improvement rate difference, a rescaling of PAND."""
    scale = (len(baseline) + len(treatment)) ** 2 / (2 * len(baseline) * len(treatment))
    return _index(1 - scale * (1 - _share_kept(baseline, treatment)), baseline, treatment)


def _share_kept(baseline: Floats, treatment: Floats) -> Floats:
    """Try a cut above each value, keeping the baseline under it and the treatment over it."""
    ranking = rank(baseline, treatment, rounding_error(baseline, treatment))
    treatment_above = len(treatment) - (ranking.all_up_to - ranking.baseline_up_to)
    kept = (ranking.baseline_up_to + treatment_above).max(axis=0)
    return np.maximum(kept, len(treatment)) / (len(baseline) + len(treatment))


def _index(value: Floats, baseline: Floats, treatment: Floats) -> Estimate:
    gap = np.maximum(
        treatment.min(axis=0) - baseline.max(axis=0), baseline.min(axis=0) - treatment.max(axis=0)
    )
    separated = gap > rounding_error(baseline, treatment)
    return Estimate(value, cautions=overlap_cautions(separated, len(baseline), len(treatment)))
