"""The likely roles and design of a table, from its headings and its shape."""

import re
from collections.abc import Callable, Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError
from sclang.ir.layouts import SHEET
from sclang.tables.dates import holds_dates
from sclang.tables.labels import Labels, read_labels
from sclang.tables.numbers import read_numbers
from sclang.tables.table import Table

# Words in a heading that suggest a role, the strongest first.
HINTS = {
    "outcome": "outcome score y dv response value posttest post percentage percent count rate",
    "time": "session time day week date occasion probe trial x",
    "phase": "condition treatment trt treat phase group arm intervention stage",
    "case": "case participant student subject child pupil client patient person name id",
    "study": "study article",
    "measure": "measure measurement behavior behaviour series setting skill",
    "cluster": "group classroom class teacher school site",
    "pretest": "pretest pre prewt",
}
SERIES_ROLES = ("study", "measure", "cluster", "case")
FEWEST_SESSIONS = 5
MOST_CONDITIONS = 20
LONGEST_TURN = 2
LARGEST_PROPORTION = 1.1  # Scores that were read off a graph overshoot.


class Survey:
    """`roles` has those that are `known`, and those for which some column is a likely candidate."""

    def __init__(
        self, table: Table, known: Mapping[str, str] | None = None, hidden: Collection[str] = ()
    ) -> None:
        self.table = table
        self.columns = [
            name
            for name in table.header
            if name and table.header.count(name) == 1 and name not in hidden
        ]
        self.numeric = [name for name in self.columns if self._numbers(name) is not None]
        self.roles = dict(known or {})
        for role in ("study", "time", "phase", "case", "outcome"):
            self._guess(role)
        self.is_single_case = self._has_sessions()
        if not self.is_single_case:
            self._take_as_groups()
        for role in ("measure", "cluster"):
            if self.is_single_case and self._repeats_sessions():
                self._guess(role)
        if len(rest := self.candidates("outcome")) == 1:
            self.roles.setdefault("outcome", rest[0])

    def labels(self, column: str) -> Labels:
        return read_labels(self.table, ir.Column(name=column))

    def candidates(self, role: str) -> list[str]:
        """The free columns whose cells would suit the role."""
        return [n for n in self.columns if n not in self.roles.values() and self._suits(n, role)]

    def design(self, sides: Mapping[str, Collection[str]]) -> str:
        """`sides` are the baseline and treatment labels, if they are known."""
        labels, times = self.labels(self.roles["phase"]), self._times()
        # Without `sides`, A1 and A2 are taken for one condition.
        sorted_ = {label: side for side, own in sides.items() for label in own}
        conditions = [
            sorted_.get(name) or name.rstrip("0123456789 ") or name for name in labels.names
        ]
        order = np.lexsort((times, series := self._series()))
        is_kept_label = np.array([*conditions, "ignore"]) != "ignore"
        is_kept = is_kept_label[labels.codes]
        order = order[is_kept[order]]
        series, phases = (
            series[order],
            np.unique(conditions, return_inverse=True)[1][labels.codes[order]],
        )
        starts = np.flatnonzero(np.r_[True, (np.diff(series) != 0) | (np.diff(phases) != 0)])
        if np.median(np.diff(starts, append=len(order))) <= LONGEST_TURN:
            return "alternating"
        returns = len(set(zip(series[starts], phases[starts], strict=True))) < len(starts)
        return "reversal" if returns else "multiple_baseline"

    def fewest_cases(self) -> int:
        """In any one study and measure."""
        analyses, series = self._series(("study", "measure")), self._series()
        return int(np.bincount(analyses[np.unique(series, return_index=True)[1]]).min())

    def may_be_proportions(self) -> bool:
        outcomes = self._numbers(self.roles["outcome"]) if "outcome" in self.roles else None
        return outcomes is None or not (outcomes > LARGEST_PROPORTION).any()

    def guess_cluster(self) -> None:
        """A class or school is a cluster only if the groups were made of whole ones."""
        if "phase" in self.roles:
            self._guess("cluster", self._divides_groups)

    def _take_as_groups(self) -> None:
        self.roles = {
            role: column
            for role, column in self.roles.items()
            if role in ("phase", "outcome") or column == SHEET
        }
        self._guess("pretest")

    def _divides_groups(self, column: str) -> bool:
        """Whether each label has several rows, all in one group, and a group has several labels."""
        groups, labels = self._series(("study", "phase")), self.labels(column).codes
        clusters = len(set(zip(self._series(("study",)), labels, strict=True)))
        is_nested = len(set(zip(groups, labels, strict=True))) == clusters
        return is_nested and len(set(groups)) < clusters < len(self.table)

    def _guess(self, role: str, fits: Callable[[str], bool] = lambda _: True) -> None:
        if role in self.roles:
            return
        hints = HINTS[role].split()
        ranked = []
        for position, name in enumerate(self.candidates(role)):
            words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
            ranks = [hints.index(word) for word in words if word in hints]
            if ranks and "length" not in words and fits(name):
                ranked.append((min(ranks), len(words), position, name))
        if ranked:
            self.roles[role] = min(ranked)[-1]

    def _suits(self, column: str, role: str) -> bool:
        different = len(self.labels(column).names)
        if role == "time":
            dated = holds_dates(self.table, ir.Column(name=column))
            return different >= FEWEST_SESSIONS and (dated or column in self.numeric)
        if role in ("outcome", "pretest"):
            return different > 1 and column in self.numeric
        return 1 < different <= (MOST_CONDITIONS if role == "phase" else len(self.table))

    def _numbers(self, column: str) -> NDArray[np.float64] | None:
        try:
            return read_numbers(self.table, ir.Column(name=column))
        except SpecError:
            return None

    def _times(self) -> NDArray[np.float64]:
        """Dates may be ambiguous, so they are taken to run down the sheet."""
        times = self._numbers(self.roles["time"]) if "time" in self.roles else None
        return np.arange(len(self.table), dtype=float) if times is None else times

    def _series(self, roles: Collection[str] = SERIES_ROLES) -> NDArray[np.intp]:
        codes = [self.labels(self.roles[role]).codes for role in roles if role in self.roles]
        keys = np.array([np.zeros(len(self.table), int), *codes])
        return np.unique(keys, axis=1, return_inverse=True)[1].ravel()

    def _has_sessions(self) -> bool:
        """Whether cases are measured many times each."""
        if "case" in self.roles:
            return bool(np.median(np.bincount(self._series())) >= FEWEST_SESSIONS)
        return "time" in self.roles

    def _repeats_sessions(self) -> bool:
        return len(set(zip(self._series(), self._times(), strict=True))) < len(self.table)
