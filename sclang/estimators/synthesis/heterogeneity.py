"""How much the true effects vary: the variance components, Q and I^2."""

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.synthesis.records import Heterogeneity, JointTest, Method
from sclang.estimators.synthesis.reml import restricted_maximum
from sclang.estimators.synthesis.sample import Sample
from sclang.estimators.synthesis.weighting import WeightedFit


def free_components(sample: Sample, method: Method) -> Mask:
    """Members by (study, case): the variances that the method estimates and the layout allows."""
    free = np.stack([sample.between_df > 0, sample.within_df > 0], axis=1) & (method != "fixed")
    if method == "dersimonian_laird":
        # Its one variance belongs to effects, which are studies only if each has just one.
        several = sample.effect_count > sample.study_count
        free = free.any(axis=1, keepdims=True) & np.stack([~several, several], axis=1)
    return free


def variance_components(common: WeightedFit, method: Method, free: Mask) -> tuple[Floats, Mask]:
    """The variances and whether they are confirmed, given the common-effect fit."""
    if method == "reml":
        return restricted_maximum(common.sample, free)
    return np.where(free, _moment_variance(common)[:, None], 0), np.ones(len(free), dtype=bool)


def described(common: WeightedFit, components: Floats, free: Mask) -> Heterogeneity:
    sample, weights = common.sample, common.precision.weights[:, 0]
    mean = (weights * sample.estimates).sum(axis=1) / weights.sum(axis=1)
    q = (weights * (sample.estimates - mean[:, None]) ** 2).sum(axis=1)
    within, moderators = common.residual_squares, sample.design.shape[1] - 1
    total = np.where(free.any(axis=1), components.sum(axis=1), np.nan)
    # With no variance estimated, the moment estimate makes I^2 equal to (Q - df) / Q.
    excess = np.where(free.any(axis=1), total, _moment_variance(common))
    mean_variance = (sample.variances * sample.present).sum(axis=1) / sample.effect_count
    typical = np.where(free.all(axis=1), mean_variance, _typical_variance(common))
    study_variance, case_variance = np.where(free, components, np.nan).T
    df = (sample.effect_count - 1).astype(float)
    return Heterogeneity(
        study_variance=study_variance,
        case_variance=case_variance,
        total_variance=total,
        i_squared=excess / (excess + typical),
        q=_chi_square(q, df),
        q_within=_chi_square(within, df - moderators),
        q_between=_chi_square(np.maximum(q - within, 0), np.full(len(q), float(moderators))),
    )


def _typical_variance(common: WeightedFit) -> Floats:
    """Higgins and Thompson's (k - p) / tr(P)."""
    df = common.sample.between_df + common.sample.within_df
    trace = (common.precision.weights[:, 0] - (common.influence**2).sum(axis=1)).sum(axis=1)
    return np.where(df > 0, df / trace, np.nan)


def _moment_variance(common: WeightedFit) -> Floats:
    """DerSimonian and Laird's (Q - df) / tr(P), or zero."""
    df = common.sample.between_df + common.sample.within_df
    return np.maximum(common.residual_squares / df - 1, 0) * _typical_variance(common)


def _chi_square(statistic: Floats, df: Floats) -> JointTest:
    statistic = np.where(df > 0, statistic, np.nan)
    return JointTest(statistic, df, np.full_like(df, np.nan), special.chdtrc(df, statistic))
