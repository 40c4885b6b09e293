"""Effects checked, sorted by study and laid out for fitting.

Inside this package the batch axis comes first and effects last, as matrix products want them.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.synthesis import notes
from sclang.estimators.synthesis.records import Effects

_RANK_TOLERANCE = 1e-10
# Beyond this ratio of variances, double precision cannot hold the lighter effects' contribution.
_WIDEST_RATIO = 1e12
_LARGEST = 1e60


@dataclass(frozen=True)
class Studies:
    """Runs of effects along the last axis."""

    starts: Integers
    sizes: Integers

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.starts, axis=-1)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        return values.repeat(self.sizes, axis=-1)


@dataclass(frozen=True)
class Sample:
    """`design` is members by coefficients by effects, with orthonormal rows.

    Effects that are left out are zero in `present`, `estimates` and `design`. The estimates have
    had `centre` taken off. A row c of `contrasts` gives a reported quantity as c @ coefficients.
    """

    studies: Studies
    present: Floats
    estimates: Floats
    variances: Floats
    design: Floats
    contrasts: Floats
    centre: Floats
    effect_count: Integers
    study_count: Integers
    between_df: Integers
    within_df: Integers
    lone_subgroup: Mask

    @property
    def nested(self) -> Mask:
        return (self.study_count > 1) & (self.effect_count > self.study_count)

    def members(self, chosen: Integers | Mask) -> Sample:
        arrays = {name: value[chosen] for name, value in vars(self).items() if name != "studies"}
        return replace(self, **arrays)


def prepared(effects: Effects) -> tuple[Sample, dict[str, Mask]]:
    """The sample, and the reasons why members cannot be fitted, the most basic first.

    The contrasts are the average, each coefficient, and each subgroup's mean.
    """
    effects = effects if len(effects.study) else _one_missing(effects)
    order = effects.study.argsort(kind="stable")
    _, starts, sizes = np.unique(effects.study[order], return_index=True, return_counts=True)
    studies = Studies(starts, sizes)
    estimates, variances = (
        np.ascontiguousarray(values[order].T, dtype=float)
        for values in (effects.estimates, effects.variances)
    )
    indicators, moderators = (columns[:, order] for columns in _predictors(effects))
    predictors = np.vstack([indicators[1:], moderators])
    present = ~(np.isnan(estimates) | np.isnan(variances) | np.isnan(predictors).any(axis=0))
    finite = np.abs(estimates) + np.abs(variances) + np.abs(predictors).sum(axis=0) < _LARGEST
    usable = present & finite
    estimates, variances = np.where(usable, estimates, 0), np.where(usable, variances, 1)
    count = np.maximum(usable.sum(axis=1), 1)
    centre = estimates.sum(axis=1) / count
    estimates = (estimates - centre[:, None]) * usable
    largest = np.maximum(variances * usable, estimates**2).max(axis=1)
    smallest = variances.min(axis=1, where=usable, initial=np.inf)

    design, to_coefficients, means, collinear = _orthonormal_design(predictors, usable)
    effects_by_study = studies.sums(usable.astype(np.intp))
    study_count = np.count_nonzero(effects_by_study, axis=1)
    study_means = studies.sums(design) / np.maximum(effects_by_study, 1)[:, None]
    within = (design - studies.spread(study_means)) * usable[:, None]
    within_rank = (np.linalg.eigvalsh(within @ within.mT) > _RANK_TOLERANCE).sum(axis=1)
    studies_by_subgroup = np.count_nonzero(studies.sums(indicators * usable[:, None]), axis=2)
    sample = Sample(
        studies=studies,
        present=usable.astype(float),
        estimates=estimates,
        variances=variances,
        design=design,
        contrasts=_contrasts(means, len(indicators)) @ to_coefficients,
        centre=centre,
        effect_count=present.sum(axis=1),
        study_count=study_count,
        between_df=study_count - design.shape[1] + within_rank,
        within_df=count - study_count - within_rank,
        lone_subgroup=(studies_by_subgroup == 1).any(axis=1) & (study_count > 1),
    )
    failures = {
        notes.NO_EFFECTS: ~present.any(axis=1),
        notes.INFINITE: (present & ~finite).any(axis=1),
        notes.ZERO_VARIANCE: smallest < np.maximum(largest / _WIDEST_RATIO, 1 / _LARGEST),
        notes.COLLINEAR: collinear,
    }
    return sample, failures


def _one_missing(effects: Effects) -> Effects:
    """No effects at all are handled as one missing effect."""
    missing = np.full((1, effects.estimates.shape[1]), np.nan)
    moderators = None if effects.moderators is None else np.zeros((1, effects.moderators.shape[1]))
    return Effects(missing, missing, np.zeros(1, dtype=np.intp), moderators)


def _predictors(effects: Effects) -> tuple[Floats, Floats]:
    """Subgroup indicators and moderators, each columns by effects."""
    indicators = moderators = np.empty((0, len(effects.study)))
    if effects.subgroup is not None:
        indicators = (np.unique(effects.subgroup)[:, None] == effects.subgroup).astype(float)
    if effects.moderators is not None:
        moderators = effects.moderators.T
    return indicators, moderators


def _orthonormal_design(predictors: Floats, usable: Mask) -> tuple[Floats, Floats, Floats, Mask]:
    """The design, its map to centred predictors' coefficients, their means, and collinearity."""
    raw = np.where(usable[:, None], predictors, 0)
    means = raw.sum(axis=2) / np.maximum(usable.sum(axis=1), 1)[:, None]
    centred = (raw - means[..., None]) * usable[:, None]
    constant = (centred**2).sum(axis=2) <= 1e-24 * (raw**2).sum(axis=2)
    columns = np.concatenate([usable[:, None], centred], axis=1)
    lengths = np.linalg.norm(columns, axis=2, keepdims=True)
    lengths[lengths == 0] = 1
    values, vectors = np.linalg.eigh((columns / lengths) @ (columns / lengths).mT)
    to_coefficients = vectors / np.sqrt(np.maximum(values, _RANK_TOLERANCE))[:, None] / lengths
    collinear = constant.any(axis=1) | (values[:, 0] < _RANK_TOLERANCE)
    return to_coefficients.mT @ columns, to_coefficients, means, collinear


def _contrasts(means: Floats, subgroups: int) -> Floats:
    """Members by quantities by the coefficients of an intercept and centred predictors."""
    members, predictors = means.shape
    contrasts = np.zeros((members, 2 + predictors + subgroups, 1 + predictors))
    contrasts[:, :2, 0] = 1
    contrasts[:, 1, 1:] = -means
    contrasts[:, 2 : 2 + predictors, 1:] = np.eye(predictors)
    if subgroups:
        of_subgroups = contrasts[:, 2 + predictors :]
        of_subgroups[..., 0] = 1
        of_subgroups[..., 1:subgroups] = np.eye(subgroups)[:, 1:] - means[:, None, : subgroups - 1]
    return contrasts
