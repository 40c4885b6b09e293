"""Leave-one-study-out: the whole analysis again without each study."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from sclang.estimators.synthesis import notes
from sclang.estimators.synthesis.pooling import pool
from sclang.estimators.synthesis.records import Analysis, Effects, Pooled, mapped

# Every refit estimates the variances afresh, so the work is studies times effects.
_ALWAYS_REFITTED = 30
_MOST_WORK = 2_000_000
_WORK_AT_ONCE = 50_000


class TooManyRefitsError(ValueError):
    """Its message is a sentence for the researcher."""


def leave_one_out(effects: Effects, analysis: Analysis) -> tuple[Pooled, ...]:
    """One result for each study, in the order of the studies' labels."""
    labels = np.unique(effects.study)
    count, batch = effects.estimates.shape
    if len(labels) > _ALWAYS_REFITTED and len(labels) * count > _MOST_WORK:
        raise TooManyRefitsError(
            f"Leaving out each of {len(labels):,} studies means refitting {count:,} effects that "
            f"many times, and the limit is {_MOST_WORK:,} for studies times effects. "
            "Check the influence of studies within subgroups instead."
        )
    at_once = max(_WORK_AT_ONCE // max(count * batch, 1), 1)
    results = []
    for first in range(0, len(labels), at_once):
        omitted = effects.study[:, None] == labels[first : first + at_once]
        estimates = np.where(omitted[..., None], np.nan, effects.estimates[:, None])
        variances = np.tile(effects.variances, omitted.shape[1])
        together = pool(
            replace(effects, estimates=estimates.reshape(variances.shape), variances=variances),
            analysis,
        )
        for index in range(omitted.shape[1]):
            results.append(mapped(together, itemgetter(slice(index * batch, (index + 1) * batch))))
    return tuple(map(_without_notice_of_omission, results))


def _without_notice_of_omission(pooled: Pooled) -> Pooled:
    cautions = {note: on for note, on in pooled.average.cautions.items() if note != notes.LEFT_OUT}
    return replace(pooled, average=replace(pooled.average, cautions=cautions))
