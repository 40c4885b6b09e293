"""The ratings of a reliability study, each with its object and its level of every facet."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Diagnostic, Log
from sclang.diagnostics.phrases import counted
from sclang.tables.labels import read_filled_labels
from sclang.tables.splits import numbers_by_split
from sclang.tables.table import Table
from sclang.tables.units import SPLITS, Grouping, Unit, group_rows
from sclang.vocabulary.facets import declared_facets


@dataclass(frozen=True, eq=False)
class Ratings:
    """One entry for each row. An `outcome` of NaN is missing. `levels` has each facet's codes."""

    table: Table
    design: ir.Call
    units: Grouping
    levels: Mapping[str, NDArray[np.intp]]
    outcome: NDArray[np.float64]
    set_aside: Mapping[Unit, tuple[Diagnostic, ...]] = field(default_factory=dict)

    def splits(self) -> dict[Unit, Ratings]:
        """The ratings of each study and measure."""
        order = np.argsort(self.units.codes, kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(self.units.codes))[:-1])
        return {
            unit: replace(
                self,
                table=self.table.take(rows),
                units=Grouping([unit], np.zeros(len(rows), np.intp), []),
                levels={name: codes[rows] for name, codes in self.levels.items()},
                outcome=self.outcome[rows],
            )
            for unit, rows in zip(self.units.units, parts, strict=True)
        }

    def notes(self) -> tuple[str, ...]:
        missing = int(np.isnan(self.outcome).sum())
        lost = f"Left out: {counted(missing, 'row')} of {len(self.outcome):,} with no outcome."
        return (*self.table.notes, *[lost] * bool(missing))


def bind(table: Table, study: ir.Study) -> Ratings:
    assert study.design is not None
    log = Log()
    with log.catching():
        units = group_rows(table, study, SPLITS)
    with log.catching():
        outcome = numbers_by_split(table, study, study.role("outcome").value)
    levels = {}
    for name in (facet.name for facet in declared_facets(study.design)):
        column = study.role(name).value
        assert isinstance(column, ir.Column)
        with log.catching():
            levels[name] = read_filled_labels(table, column, name).codes
    log.raise_if_failed()
    table.set_aside(np.isnan(outcome), "missing", "no outcome")
    return Ratings(table, study.design, units, levels, outcome)
