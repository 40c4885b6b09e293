"""A study's single-case data, validated and in order."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Diagnostic
from sclang.diagnostics.phrases import counted
from sclang.tables.recording import Measurement
from sclang.tables.table import Table
from sclang.tables.times import Clock, find_clock
from sclang.tables.units import Unit


class Reported(NamedTuple):
    """Where each row is a whole phase, what goes with its mean."""

    variance: NDArray[np.float64]
    size: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows sorted by series and time; `table` has the same rows in the same order.

    `outcomes` are rows by batch, NaN where not `observed`. `condition` is each row's place in
    `conditions`, the phase labels. A key of `row_notes` has `{rows}` for the number of rows that
    it concerns. `set_aside` gives the faults of each study or measure that was left out for them.
    Where these are the series of one recording procedure, `whole` has those of all.
    """

    study: ir.Study
    table: Table
    units: list[Unit]
    measurement: Measurement
    series: NDArray[np.intp]
    time: NDArray[np.float64]
    treated: NDArray[np.bool_]
    condition: NDArray[np.intp]
    conditions: list[str]
    outcomes: NDArray[np.float64]
    observed: NDArray[np.bool_]
    row_notes: dict[str, NDArray[np.bool_]]
    reported: Reported | None = None
    set_aside: dict[Unit, tuple[Diagnostic, ...]] = field(default_factory=dict)
    whole: Observations | None = None

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Each series' first row, and then the number of rows."""
        return self.series.searchsorted(np.arange(len(self.units) + 1))

    @cached_property
    def clock(self) -> Clock:
        return find_clock(self.time, self.series)

    def select(self, chosen: NDArray[np.intp]) -> Observations:
        """Some series, by their numbers in ascending order."""
        return self if len(chosen) == len(self.units) else self.picked(chosen)

    def picked(self, chosen: NDArray[np.intp]) -> Observations:
        """Series in any order, each any number of times."""
        lengths = self.starts[chosen + 1] - self.starts[chosen]
        series = np.repeat(np.arange(len(chosen)), lengths)
        rows = np.arange(len(series)) + (self.starts[chosen] - lengths.cumsum() + lengths)[series]
        return replace(
            self,
            table=self.table.take(rows),
            units=[self.units[at] for at in chosen.tolist()],
            measurement=self.measurement.take(chosen),
            series=series,
            time=self.time[rows],
            treated=self.treated[rows],
            condition=self.condition[rows],
            outcomes=self.outcomes[rows],
            observed=self.observed[rows],
            reported=self.reported and Reported(*(column[rows] for column in self.reported)),
            row_notes={note: concerned[rows] for note, concerned in self.row_notes.items()},
        )

    def splits(self) -> dict[Unit, Observations]:
        """The studies and measures that are analysed apart."""
        runs = groupby(range(len(self.units)), lambda at: self.units[at][:3])
        groups = [list(run) for _, run in runs]
        return {self.units[group[0]].split: self.select(np.array(group)) for group in groups}

    def noting(self, note: str, rows: NDArray[np.bool_]) -> Observations:
        return replace(self, row_notes=self.row_notes | {note: rows})

    def notes(self) -> tuple[str, ...]:
        counts = {note: np.count_nonzero(rows) for note, rows in self.row_notes.items()}
        return (*self.table.notes, *(_filled(note, int(n)) for note, n in counts.items() if n))

    def notes_by_series(self) -> list[tuple[str, ...]]:
        notes = [tuple(self.table.notes)] * len(self.units)
        for note, rows in self.row_notes.items():
            counts = np.bincount(self.series[rows])
            for at in np.flatnonzero(counts).tolist():
                notes[at] += (_filled(note, int(counts[at])),)
        return notes


def _filled(note: str, rows: int) -> str:
    return note.replace("{rows}", counted(rows, "row"))
