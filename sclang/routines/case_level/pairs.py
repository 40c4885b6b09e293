"""The comparisons within each series: which rows count as baseline, and which as treatment."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.case_level import PhaseSummary, combine, summarise
from sclang.estimators.estimate import Estimate, assembled, changed
from sclang.routines.findings import Answer, Figure, Findings, Notes, Origin, set_aside
from sclang.tables import expressions
from sclang.tables.observations import Observations
from sclang.tables.units import Unit
lazy from sclang.routines.exhibits.predictions import Predictions

UNPAIRED = "The last phase has no partner, so it is in no comparison ({rows})."


class _Stretches(NamedTuple):
    """Rows of the data, listed comparison by comparison, in time order."""

    rows: Integers
    counts: Integers

    def matrix(self, chosen: Integers) -> Integers:
        """Observations by comparisons, for some that have the same number of them."""
        firsts = (self.counts.cumsum() - self.counts)[chosen]
        return self.rows[firsts + np.arange(self.counts[chosen[0]])[:, None]]


@dataclass(frozen=True, eq=False)
class Pairs:
    """`rows` are those of `data` in each comparison in turn, and `owners` the comparison of each.

    Estimators see every replicate of every comparison as a member of one batch.
    """

    data: Observations
    units: list[Unit]
    series: Integers
    rows: Integers
    owners: Integers

    @property
    def batch(self) -> int:
        return self.data.outcomes.shape[1]

    def members(self, per_series: Floats | Mask) -> Floats:
        """A value of each series, once for each member of the batch."""
        return per_series[self.series].repeat(self.batch)  # type: ignore[return-value]

    @cached_property
    def phases(self) -> tuple[_Stretches, _Stretches]:
        observed, treated = self.data.observed[self.rows], self.data.treated[self.rows]
        baseline, treatment = (
            _Stretches(self.rows[own], np.bincount(self.owners[own], minlength=len(self.units)))
            for own in (observed & ~treated, observed & treated)
        )
        return baseline, treatment

    @cached_property
    def summaries(self) -> tuple[PhaseSummary, PhaseSummary]:
        return self._summary(self.phases[0]), self._summary(self.phases[1])

    def _summary(self, phase: _Stretches) -> PhaseSummary:
        data = self.data
        whole = np.empty((3, len(self.units), self.batch))
        for chosen in alike(phase.counts):
            rows = phase.matrix(chosen)
            outcomes = self._outcomes(rows)
            own = summarise(outcomes)
            if data.reported:
                own = combine(outcomes, data.reported.variance[rows], data.reported.size[rows])
            whole[:, chosen] = np.reshape([own.mean, own.variance, own.count], (3, len(chosen), -1))
        return PhaseSummary(*whole.reshape(3, -1))

    def on_outcomes(self, index: Callable[[Floats, Floats], Estimate]) -> Estimate:
        """Comparisons whose phases have the same lengths are computed together."""
        baseline, treatment = self.phases
        shapes = baseline.counts * (len(self.rows) + 1) + treatment.counts
        parts = [
            (chosen, index(*(self._outcomes(phase.matrix(chosen)) for phase in self.phases)))
            for chosen in alike(shapes)
        ]
        return assembled(parts, len(self.units), self.batch)

    def _outcomes(self, rows: Integers) -> Floats:
        return self.data.outcomes[rows].reshape(len(rows), rows.shape[1] * self.batch)

    def answer(
        self,
        estimate: Estimate,
        method: str,
        notes: Callable[[], Iterable[Notes]] = lambda: repeat(()),
        support: Callable[[], Iterable[Figure]] = tuple,
        *,
        improvement: float | None = None,
        follow_up: Floats | None = None,
        predictions: Callable[[Observations], Predictions] | None = None,
    ) -> Answer:
        """`improvement` is for an index whose sign does not follow the outcome's."""
        data, count = self.data, len(self.units)

        def every_note() -> Iterator[Notes]:
            of_data = data.notes_by_series()
            return (
                own + of_data[at] for own, at in zip(notes(), self.series.tolist(), strict=False)
            )

        signs = data.measurement.improvement[self.series]
        findings = Findings(
            units=self.units,
            estimate=changed(estimate, lambda members: members.reshape(count, self.batch)),
            method=method,
            improvement=signs if improvement is None else np.full(count, improvement),
            notes=every_note,
            support=support,
            follow_up=follow_up,
            predictions=predictions,
            origin=lambda: Origin(data.table.take(self.rows), self.owners, data.treated[self.rows]),
        )
        return [findings] * bool(count) + set_aside(data.set_aside)


def alike(keys: Integers) -> list[Integers]:
    """The positions of each different key."""
    order = keys.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def compared(data: Observations, by: str | None) -> Pairs:
    design = data.study.design
    if by is None and design and design.name == "alternating":
        by = "treatment" if len(np.unique(data.condition[data.treated])) > 1 else None
    if by == "phase_pair" and data.units:
        return _phase_pairs(data)
    if by == "treatment" and data.units:
        return _each_treatment(data)
    rows = np.arange(len(data.series))
    return Pairs(data, data.units, np.arange(len(data.units)), rows, data.series)


def _phase_pairs(data: Observations) -> Pairs:
    """Phases 1 and 2, then 3 and 4. A series of one phase keeps its row, which has no estimate."""
    phase = (np.diff(2 * data.series + data.treated, prepend=-1) != 0).cumsum()
    number = phase - phase[data.starts[data.series]]
    last = number[data.starts[data.series + 1] - 1]
    unpaired = (number == last) & (last % 2 == 0) & (last > 0)
    rows = np.flatnonzero(~unpaired)
    begins = np.diff((phase - number % 2)[rows], prepend=0) != 0
    series, numbers = data.series[rows[begins]], number[rows[begins]] + 1
    units = [
        data.units[at]._replace(term=f"phases {first} and {first + 1}")
        for at, first in zip(series.tolist(), numbers.tolist(), strict=True)
    ]
    return Pairs(data.noting(UNPAIRED, unpaired), units, series, rows, begins.cumsum() - 1)


def _each_treatment(data: Observations) -> Pairs:
    codes, names = treatments(data)
    units, series, stretches = [], [], []
    for at, unit in enumerate(data.units):
        own = np.arange(data.starts[at], data.starts[at + 1])
        given: Sequence[int | None] = np.unique(codes[own][data.treated[own]]).tolist()
        for code in given or [None]:
            units.append(unit._replace(term=None if code is None else names[code]))
            series.append(at)
            stretches.append(own[~data.treated[own] | (codes[own] == code)])
    owners = np.arange(len(units)).repeat(list(map(len, stretches)))
    return Pairs(data, units, np.array(series), np.concatenate(stretches), owners)


def treatments(data: Observations) -> tuple[Integers, list[str]]:
    """What tells treated rows apart, as places in a list of names: criteria, or else labels."""
    if not data.study.has("criterion"):
        return data.condition, data.conditions
    levels, codes = np.unique(criteria(data), return_inverse=True)
    return codes, [
        "no criterion" if np.isnan(level) else f"criterion {level:g}" for level in levels
    ]


def criteria(data: Observations) -> Floats:
    """NaN where none was in force."""
    levels = np.full(len(data.series), np.nan)
    role = data.study.role("criterion")
    levels[data.treated] = expressions.numbers(data.table.take(data.treated), role.value)
    return levels
