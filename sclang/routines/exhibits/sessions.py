"""One series as the panel of a graph: its phases, and which of its points are joined."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.figures.exhibits import CasePanel, Phase, Scale, Trace
from sclang.routines.exhibits.predictions import Prediction
from sclang.routines.exhibits.sketches import MOST_POINTS, capitalised, thinned, trace
from sclang.tables.observations import Observations

# A gap of more than this many usual gaps has missed a session.
MISSED = 1.5
# A fitted curve this many times the data's range is far off any panel.
FAR = 1e6


class Sessions:
    """`criteria` have an entry for each row of the study. Dates count from `day_zero`."""

    def __init__(
        self,
        study: Observations,
        series: int,
        conditions: dict[int, str],
        criteria: Floats,
        day_zero: int | None,
    ) -> None:
        rows = slice(*study.starts[series : series + 2])
        self._study, self._conditions, self._day_zero = study, conditions, day_zero
        self.time, self.outcome = study.time[rows], study.outcomes[rows, 0]
        self.treated, self.condition = study.treated[rows], study.condition[rows]
        self.observed, self.criteria = study.observed[rows], criteria[rows]
        self.alternates = (
            study.study.design is not None and study.study.design.name == "alternating"
        )
        self.phase = np.r_[0, np.cumsum(self._changes())]

    @property
    def first_treated(self) -> float:
        return float(self.time[self.treated].min(initial=np.inf))

    def panel(self, label: str, y: Scale, predictions: Sequence[Prediction]) -> CasePanel:
        phases = _runs(np.arange(len(self.time)), self.phase)
        return CasePanel(
            label,
            y,
            tuple(Phase(self._name(rows), self._start(rows[0])) for rows in phases),
            tuple(self._paths()),
            tuple(*self._criterion(rows) for rows in phases),
            tuple(*self._lines(own, False) for own in predictions),
            tuple(*self._lines(own, True) for own in predictions),
        )

    def _changes(self) -> Mask:
        """Between each session and the next, whether a phase ends."""
        if self.alternates:  # Only where no condition occurs on both sides.
            places = np.arange(len(self.condition))
            last = np.zeros(self.condition.max() + 1, np.intp)
            np.maximum.at(last, self.condition, places)
            return (np.maximum.accumulate(last[self.condition]) == places)[:-1]
        levels = np.nan_to_num(self.criteria, nan=np.inf)
        return (self.condition[1:] != self.condition[:-1]) | (levels[1:] != levels[:-1])

    def _name(self, rows: Integers) -> str:
        condition, first = self.condition[rows[0]], rows[0]
        if (self.condition[rows] != condition).any():
            return "Alternating"
        if first and self.condition[first - 1] == condition:  # Only the criterion changes.
            return ""
        return self._conditions[condition]

    def _start(self, first: int) -> float | None:
        """Just before the phase's first session, however long ago the last one was."""
        if not first:
            return None
        gap = min(self.time[first] - self.time[first - 1], self._study.clock.step)
        return float(self.time[first] - gap / 2)

    def _missed(self) -> Mask:
        """Between each row and the next, whether a session is absent from the data."""
        gaps, clock = np.diff(self.time), self._study.clock
        if not len(gaps) or (self._day_zero is None and clock.regular):
            return gaps > MISSED * clock.step
        if self._day_zero is not None:  # A weekday on which it is never seen is no session.
            days = np.floor(self.time).astype(np.int64)
            used = np.bincount(days % 7, minlength=7) > 0
            gaps = np.diff(days // 7 * used.sum() + used.cumsum()[days % 7])
            return gaps > MISSED * max(np.quantile(gaps, 0.25, method="lower"), 1)
        return gaps > MISSED * np.median(gaps)

    def _paths(self) -> Iterator[Trace]:
        stretch = self.phase
        if not self.alternates:  # There an absent session may have been another condition's.
            stretch = stretch + np.r_[0, np.cumsum(self._missed())]
        for group, rows in self._by_condition(np.arange(len(self.time))):
            seen = self.observed[rows]
            for own in _runs(rows[seen], (stretch[rows] + np.cumsum(~seen))[seen]):
                yield self._trace(own, self.outcome[own], group)

    def _lines(self, prediction: Prediction, projected: bool) -> Iterator[Trace]:
        """The baseline is projected into phases that have none of their own."""
        rows = prediction.sessions
        values = np.full(len(self.time), np.nan)
        reach = FAR * np.abs(self.outcome[rows]).max()
        values[rows] = (prediction.untreated if projected else prediction.fitted).clip(
            -reach, reach
        )
        if projected:
            parts = [(0, rows[~np.isin(self.phase[rows], self.phase[~self.treated])])]
        else:
            parts = self._by_condition(rows)
        for group, own in parts:
            for run in _runs(own, self.phase[own]):
                yield self._trace(run, values[run], group)

    def _criterion(self, rows: Integers) -> Iterator[Trace]:
        if not np.isnan(level := self.criteria[rows[0]]):
            half = self._study.clock.step * 0.4
            yield trace((self.time[rows[0]] - half, self.time[rows[-1]] + half), (level, level))

    def _by_condition(self, rows: Integers) -> list[tuple[int, Integers]]:
        """Where conditions alternate each has a path of its own."""
        if not self.alternates:
            return [(0, rows)]
        codes = self.condition[rows]
        order = self._conditions
        return [(at, rows[codes == code]) for at, code in enumerate(order) if code in codes]

    def _trace(self, rows: Integers, values: Floats, group: int) -> Trace:
        kept = thinned(values, 1 + MOST_POINTS * len(rows) // len(self.time))
        return trace(self.time[rows[kept]], values[kept], group)


def conditions_in(study: Observations) -> dict[int, str]:
    """Names by code, baselines first. A bare number says nothing, so its role is named."""
    names = {}
    for role, rows in (("Baseline", ~study.treated), ("Treatment", study.treated)):
        codes = np.unique(study.condition[rows]).tolist()
        for code in codes:
            label = study.conditions[code]
            is_bare = label.isdecimal() or label.lower() in ("true", "false")
            names[code] = role + f" {label}" * (len(codes) > 1) if is_bare else capitalised(label)
    return names


def _runs(rows: Integers, keys: Integers) -> list[Integers]:
    starts = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(rows)]
    return [rows[start:end] for start, end in pairwise(starts) if end > start]
