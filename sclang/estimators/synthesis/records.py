"""What a synthesis is given, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.estimate import Estimate

type Method = Literal["fixed", "dersimonian_laird", "reml"]
type Errors = Literal["model", "knapp_hartung", "cr2", "cr2_or_model"]


@dataclass(frozen=True)
class Effects:
    """Estimates and their sampling variances, effects by batch, in any order.

    `study` and `subgroup` hold a label for each effect. `moderators` is effects by columns, with no
    intercept. An effect whose estimate, variance or moderator is NaN is left out of that member.
    """

    estimates: Floats
    variances: Floats
    study: Integers
    moderators: Floats | None = None
    subgroup: Integers | None = None

    def equally_weighted(self) -> Effects:
        """Each with the mean variance, so that no weight depends on the estimate that it weighs."""
        known = np.isfinite(self.estimates) & np.isfinite(self.variances) & (self.variances > 0)
        mean = np.where(known, self.variances, 0).sum(axis=0) / known.sum(axis=0).clip(1)
        return replace(self, variances=np.where(known, mean, self.variances))


@dataclass(frozen=True)
class Analysis:
    """Without `errors`, they are CR2 for several studies with several effects in some.

    Otherwise they are Knapp and Hartung's for random effects, or with `cr2_or_model` model-based.
    """

    method: Method = "reml"
    errors: Errors | None = None
    confidence: float = 0.95


@dataclass(frozen=True)
class JointTest:
    """Chi-square on `df` where `denominator_df` is NaN, otherwise F."""

    statistic: Floats
    df: Floats
    denominator_df: Floats
    p_value: Floats
    cautions: Mapping[str, Mask] = field(default_factory=dict)


@dataclass(frozen=True)
class Heterogeneity:
    """Variances are those left after moderators, and NaN where the model does not estimate them.

    `total_variance` is the tau^2 of a two-level model. `q` is about the common mean; it splits into
    `q_between`, which moderators and subgroups explain, and `q_within`.
    """

    study_variance: Floats
    case_variance: Floats
    total_variance: Floats
    i_squared: Floats
    q: JointTest
    q_within: JointTest
    q_between: JointTest


@dataclass(frozen=True)
class Pooled:
    """Every array has one entry for each member of the batch.

    `average` is the pooled effect, at the mean of any moderators and the observed mix of subgroups.
    Its cautions and failures are those of the whole analysis; other estimates add only their own
    cautions. `coefficients` are the intercept, each later subgroup less the first, then the
    moderators. `subgroups` are means, in the order of their labels. `prediction` is the interval
    for the true effect of a new case in a new study. `nested` marks several studies with several
    effects in some, and `robust` marks CR2 errors.
    """

    average: Estimate
    coefficients: tuple[Estimate, ...]
    subgroups: tuple[Estimate, ...]
    moderator_test: JointTest | None
    prediction: Estimate | None
    heterogeneity: Heterogeneity
    effects: Integers
    studies: Integers
    nested: Mask
    robust: Mask
    knapp_hartung: Mask


def mapped(record: Any, change: Callable[[NDArray[Any]], NDArray[Any]]) -> Any:
    """A result with every array in it changed, to pick out or spread out members of the batch."""
    if isinstance(record, np.ndarray):
        return change(record)
    if isinstance(record, tuple):
        return tuple(mapped(part, change) for part in record)
    if isinstance(record, Mapping):
        changed = {sentence: change(members) for sentence, members in record.items()}
        return {sentence: members for sentence, members in changed.items() if members.any()}
    if is_dataclass(record) and not isinstance(record, type):
        return replace(record, **{name: mapped(v, change) for name, v in vars(record).items()})
    return record
