"""Partly identified effects, pooled end by end (section 5.5.2)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate, merge, qualify
from sclang.estimators.synthesis import notes
from sclang.estimators.synthesis.influence import leave_one_out
from sclang.estimators.synthesis.pooling import pool
from sclang.estimators.synthesis.records import Analysis, Effects, Pooled


@dataclass(frozen=True)
class PooledBounds:
    """Each end has its own errors and df; `df` is the smaller.

    The coefficients and variances in `lower` and `upper` describe the ends. They are not bounds on
    the true coefficients and variances.
    """

    average: Estimate
    subgroups: tuple[Estimate, ...]
    prediction: Estimate | None
    lower: Pooled
    upper: Pooled


def pool_bounds(lower: Effects, upper: Effects, analysis: Analysis) -> PooledBounds:
    """The two ends share studies and moderators. A point estimate is the same in both."""
    lower, upper = _matched(lower, upper)
    return _joined(pool(lower, analysis), pool(upper, analysis), _open(lower, upper), lower)


def leave_one_out_bounds(
    lower: Effects, upper: Effects, analysis: Analysis
) -> tuple[PooledBounds, ...]:
    """One result for each study, in the order of the studies' labels."""
    lower, upper = _matched(lower, upper)
    open_ends = _open(lower, upper)
    ends = leave_one_out(lower, analysis), leave_one_out(upper, analysis)
    return tuple(
        _joined(low, high, open_ends[:, lower.study != label], lower)
        for label, low, high in zip(np.unique(lower.study), *ends, strict=True)
    )


def _matched(lower: Effects, upper: Effects) -> tuple[Effects, Effects]:
    """Leave an effect out of both ends if either is missing. An infinite end needs no variance."""
    ends = [
        replace(end, variances=np.where(np.isinf(end.estimates), 1.0, end.variances))
        for end in (lower, upper)
    ]
    missing = np.any([np.isnan(end.estimates) | np.isnan(end.variances) for end in ends], axis=0)
    lower, upper = (
        replace(end, estimates=np.where(missing, np.nan, end.estimates)) for end in ends
    )
    return lower, upper


def _open(lower: Effects, upper: Effects) -> Mask:
    """Ends by effects by batch: where there is no limit."""
    return np.stack([np.isneginf(lower.estimates), np.isposinf(upper.estimates)])


def _joined(lower: Pooled, upper: Pooled, open_ends: Mask, effects: Effects) -> PooledBounds:
    # An end with no limit cannot be fitted, yet the average is plainly unlimited on that side.
    # With moderators, weights can be negative and that no longer follows, so the failure stands.
    plain = effects.moderators is None and effects.subgroup is None
    unlimited = np.asarray(open_ends.any(axis=1) & plain)
    below, above = unlimited
    failures = merge(
        {note: members & ~below for note, members in lower.average.failures.items()},
        {note: members & ~above for note, members in upper.average.failures.items()},
    )
    prediction = None
    if lower.prediction is not None and upper.prediction is not None:
        prediction = _spanned(lower.prediction, upper.prediction, unlimited, failures)
    subgroups = zip(lower.subgroups, upper.subgroups, strict=True)
    return PooledBounds(
        average=_spanned(lower.average, upper.average, unlimited, failures),
        subgroups=tuple(_spanned(low, high, unlimited, failures) for low, high in subgroups),
        prediction=prediction,
        lower=lower,
        upper=upper,
    )


def _spanned(
    lower: Estimate, upper: Estimate, unlimited: Mask, failures: Mapping[str, Mask]
) -> Estimate:
    below, above = unlimited
    bound_lower, bound_upper = _or(lower.value, below, -np.inf), _or(upper.value, above, np.inf)
    cautions = merge(lower.cautions, upper.cautions)
    cautions |= {notes.UNBOUNDED: below | above, notes.CROSSED: bound_lower > bound_upper}
    spanned = Estimate(
        df=np.fmin(_or(lower.df, below, np.nan), _or(upper.df, above, np.nan)),
        ci_lower=_or(lower.ci_lower, below, -np.inf),
        ci_upper=_or(upper.ci_upper, above, np.inf),
        bound_lower=bound_lower,
        bound_upper=bound_upper,
        se_lower=lower.se,
        se_upper=upper.se,
    )
    return qualify(spanned, cautions, failures)


def _or(values: Floats | None, unlimited: Mask, instead: float) -> Floats:
    assert values is not None
    return np.where(unlimited, instead, values)
