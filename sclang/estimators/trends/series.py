"""One series, put in time order and screened for what no model here can fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.case_level.truncation import GRAPH_ERROR
from sclang.estimators.dependence import autocorrelated
from sclang.estimators.trends import messages
from sclang.estimators.trends.family import Family, Fitted

# Beyond this, squares overflow.
_LARGEST = 1e100


@dataclass(frozen=True)
class Series:
    """`time` and `treated` cover every occasion; `outcomes` only those that were `observed`."""

    time: Floats
    treated: Mask
    observed: Mask
    outcomes: Floats

    @classmethod
    def ordered(cls, time: Integers | Floats, treated: Mask, outcomes: Floats) -> Series:
        order = np.argsort(time, kind="stable")
        values = np.asarray(outcomes, dtype=float)[order]
        observed = ~np.isnan(values).all(axis=1)
        occasions = np.asarray(time, dtype=float)[order]
        return cls(occasions, np.asarray(treated, dtype=bool)[order], observed, values[observed])

    @property
    def batch(self) -> int:
        return self.outcomes.shape[1]

    @cached_property
    def conditions(self) -> Mask:
        """2 x observations: which belong to baseline, and which to treatment."""
        treated = self.treated[self.observed]
        return np.array([~treated, treated])

    @cached_property
    def condition_means(self) -> Floats:
        return np.array([self.outcomes[rows].mean(axis=0) for rows in self.conditions])

    def time_in_treatment(self, clock: Integers | Floats) -> Floats:
        """Time on `clock` since the current treatment phase began; 0 in baseline."""
        begins = self.treated & ~np.concatenate(([False], self.treated[:-1]))
        beginning = np.maximum.accumulate(np.where(begins, clock, clock[0]))
        return np.where(self.treated, clock - beginning, 0.0)

    def outlasted_by(self, follow_up: float, clock: Integers | Floats) -> bool:
        """Whether no treatment phase was observed for that long."""
        return bool(follow_up - 1 > self.time_in_treatment(clock)[self.observed].max() + 1e-9)

    def autocorrelated(self, fitted: Fitted, terms: int) -> Mask:
        """Judged by the Pearson residuals of a curve with that many terms."""
        pearson = (fitted.residual / np.sqrt(fitted.variance)).T.ravel()
        members = np.arange(self.batch).repeat(len(self.outcomes))
        return autocorrelated(pearson, members, np.tile(self.conditions[1], self.batch), terms)

    def layout_failure(self) -> str | None:
        if not self.conditions.any(axis=1).all():
            return messages.ONE_CONDITION
        distinct = np.isfinite(self.time).all() and np.diff(self.time).all()
        return None if distinct else messages.BAD_TIME

    def outcome_failures(self, family: Family) -> dict[str, Mask]:
        lowest, highest = self.outcomes.min(axis=0), self.outcomes.max(axis=0)
        outside = lowest < -GRAPH_ERROR * (1 if family.has_ceiling else highest)
        means = self.condition_means
        return {
            messages.NOT_FINITE: ~(np.abs(self.outcomes) < _LARGEST).all(axis=0),
            messages.OUT_OF_RANGE: outside | family.has_ceiling & (highest > 1 + GRAPH_ERROR),
            messages.all_zero("baseline"): means[0] <= 0,
            messages.all_zero("treatment"): means[1] <= 0,
            messages.all_ceiling("baseline"): family.has_ceiling & (means[0] >= 1),
            messages.all_ceiling("treatment"): family.has_ceiling & (means[1] >= 1),
        }
