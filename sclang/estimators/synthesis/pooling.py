"""Pool effects: check them, estimate the variances, weight, and report."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Mask
from sclang.estimators.estimate import qualify
from sclang.estimators.synthesis import notes
from sclang.estimators.synthesis.heterogeneity import (
    described,
    free_components,
    variance_components,
)
from sclang.estimators.synthesis.inference import Inference
from sclang.estimators.synthesis.records import Analysis, Effects, Method, Pooled, mapped
from sclang.estimators.synthesis.sample import Sample, prepared
from sclang.estimators.synthesis.weighting import WeightedFit


def pool(effects: Effects, analysis: Analysis) -> Pooled:
    """Each member is analysed as if it were alone. Members that fail are NaN, with the reason."""
    # Undefined quantities pass through as NaN, and each is given its reason.
    with np.errstate(all="ignore"):
        sample, failures = prepared(effects)
        fitted = np.flatnonzero(~np.any(list(failures.values()), axis=0))
        pooled, confirmed = _pooled(sample.members(fitted), analysis)
    batch = len(sample.centre)

    def spread(values: NDArray[Any]) -> NDArray[Any]:
        whole = np.full(batch, np.nan if values.dtype == float else 0, dtype=values.dtype)
        whole[fitted[confirmed]] = values[confirmed]
        return whole

    pooled = mapped(pooled, spread)
    failures[notes.UNCONFIRMED] = np.isin(np.arange(batch), fitted[~confirmed])
    return replace(
        pooled,
        average=qualify(pooled.average, {}, failures),
        effects=sample.effect_count,
        studies=sample.study_count,
    )


def _pooled(sample: Sample, analysis: Analysis) -> tuple[Pooled, Mask]:
    free = free_components(sample, analysis.method)
    common = WeightedFit.of(sample, np.zeros(free.shape))
    components, confirmed = variance_components(common, analysis.method, free)
    inference = Inference.of(WeightedFit.of(sample, components), analysis)
    slopes = slice(2, 1 + sample.design.shape[1])
    average, *others = (
        inference.estimate(index, 0.0 if slopes.start <= index < slopes.stop else sample.centre)
        for index in range(sample.contrasts.shape[1])
    )
    cautions = _cautions(inference, analysis.method, free) | dict(average.cautions)
    pooled = Pooled(
        average=replace(average, cautions=cautions),
        coefficients=tuple(others[: slopes.stop - 1]),
        subgroups=tuple(others[slopes.stop - 1 :]),
        moderator_test=inference.joint_test(slopes) if slopes.stop > slopes.start else None,
        prediction=None if analysis.method == "fixed" else inference.prediction(average),
        heterogeneity=described(common, components, free),
        effects=sample.effect_count,
        studies=sample.study_count,
        nested=sample.nested,
        robust=inference.robust,
        knapp_hartung=inference.knapp_hartung,
    )
    return pooled, confirmed


def _cautions(inference: Inference, method: Method, free: Mask) -> dict[str, Mask]:
    sample = inference.fit.sample
    several = sample.effect_count > 1
    saturated = sample.between_df + sample.within_df == 0
    three_levels = sample.nested & ~saturated & (method == "reml")
    at_zero = free & (inference.fit.components == 0)
    return {
        notes.LEFT_OUT: sample.effect_count < sample.present.shape[1],
        notes.ONE_EFFECT: ~several,
        notes.SATURATED: several & saturated,
        notes.ONE_STUDY: several & (sample.study_count == 1),
        notes.STUDIES_ABSORBED: three_levels & (sample.between_df == 0),
        notes.CASES_ABSORBED: three_levels & (sample.within_df == 0),
        notes.DEPENDENCE_IGNORED: sample.nested & ~inference.robust & (method != "reml"),
        notes.ZERO_STUDY_VARIANCE: at_zero[:, 0],
        notes.ZERO_CASE_VARIANCE: at_zero[:, 1],
        notes.LONE_SUBGROUP: sample.lone_subgroup,
    }
