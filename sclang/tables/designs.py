"""Whether the order of phases in the data fits the declared design."""

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError, data
from sclang.tables.phases import Phases
from sclang.tables.table import Table
from sclang.tables.units import Grouping
from sclang.vocabulary import library

TREATED_FIRST = (
    "Treatment comes before baseline in some series. Every treatment phase is compared with the "
    "baseline phases, and the sign follows the roles in `phases`, not their order."
)
NEVER_REVERSED = (
    "No series changes condition more than once, so the effect of treatment cannot be told apart "
    "from other changes over time."
)
NOT_STAGGERED = (
    "Every series starts treatment at the same time, so its effect cannot be told apart from "
    "other events at that time."
)


def check_design(
    table: Table, study: ir.Study, series: Grouping, times: NDArray[np.float64], phases: Phases
) -> dict[str, NDArray[np.bool_]]:
    """Rows are sorted. Returns notes on what is legal but doubtful, with the rows of each."""
    design, column = study.design, study.role("phase").value
    assert design is not None and isinstance(column, ir.Column)
    (order,) = library.word("design", design.name).words("order")
    codes, treated = series.codes, phases.treated
    continues = codes[1:] == codes[:-1]
    switches = (continues & (treated[1:] != treated[:-1])).nonzero()[0] + 1
    everywhere = np.ones(len(codes), bool)
    if order == "one_way":
        if len(withdrawn := switches[~treated[switches]]):
            units = [str(series.units[at]) for at in np.unique(codes[withdrawn])]
            place = table.place(withdrawn, column)
            raise SpecError(data.returns_to_baseline(design.span, place, design.name, units))
        together = len(switches) > 1 and len(set(times[switches].tolist())) == 1
        return {NOT_STAGGERED: everywhere} if together else {}
    if order == "alternates":
        runs = np.flatnonzero(np.r_[True, ~continues | (np.diff(phases.condition) != 0)])
        if len(np.unique(codes[runs] * len(phases.labels) + phases.condition[runs])) == len(runs):
            raise SpecError(data.never_alternates(design.span, table.place(column=column)))
        return {}
    notes = {TREATED_FIRST: treated[np.searchsorted(codes, codes)]}
    if order == "any" and np.bincount(codes[switches], minlength=1).max() < 2:
        notes[NEVER_REVERSED] = everywhere
    return notes


def check_reported_phases(table: Table, study: ir.Study, series: Grouping, phases: Phases) -> None:
    """Where phases never return, a second row for one would count its sessions twice."""
    assert study.design is not None
    if "one_way" not in library.word("design", study.design.name).words("order"):
        return
    cells = series.codes * len(phases.labels) + phases.condition
    if (repeated := np.bincount(cells)[cells] > 1).any():
        role, first = study.role("phase"), repeated.argmax()
        unit, phase = series.units[series.codes[first]], phases.labels[phases.condition[first]]
        place = table.place(cells == cells[first])
        raise SpecError(data.repeated_phase(role.span, place, str(unit), phase))
