"""Draws up the account of a table's rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.accounts import FATES, Account, Fate, Gap, SetAside
from sclang.diagnostics import Place
from sclang.diagnostics.diagnostic import MOST_ROWS
from sclang.tables.table import LeftOut, Table


def account_of(study: str, table: Table, bound: Any) -> Account:
    """A row that is not in the binder's own table is not used, even if it gave no reason."""
    size = len(table.numbering)
    entries = list(table.left_out)
    own = getattr(bound, "table", None)
    if isinstance(own, Table) and own.numbering is table.numbering and len(own) < size:
        dropped = np.delete(np.arange(size), own.rows)
        entries.append(LeftOut("unusable", "the design has no use for them", dropped))
    used = np.ones(size, bool)
    gathered: dict[tuple[Fate, str], list[NDArray[np.intp]]] = {}
    for fate, reason, rows in entries:
        if len(rows := np.unique(rows[used[rows]])):
            gathered.setdefault((fate, reason), []).append(rows)
            used[rows] = False
    reasons = []
    for (fate, reason), parts in sorted(gathered.items(), key=lambda own: FATES.index(own[0][0])):
        gone = np.concatenate(parts)
        reasons.append(SetAside(fate, reason, len(gone), _place(table, gone)))
    counts = {fate: sum(part.size for part in reasons if part.fate == fate) for fate in FATES}
    incomplete, gaps = np.zeros(size, bool), []
    for what, lacking in table.gaps.items():
        if len(rows := np.flatnonzero(lacking & used)):
            incomplete[rows] = True
            gaps.append(Gap(what, len(rows), _place(table, rows)))
    return Account(
        study=study,
        source=table.name,
        read=size,
        **counts,
        used=int(np.count_nonzero(used)),
        incomplete=int(np.count_nonzero(incomplete)),
        reasons=tuple(reasons),
        gaps=tuple(gaps),
        inferences=tuple(dict.fromkeys((*table.origin.facts, *table.notes, *bound.notes()))),
    )


def _place(table: Table, rows: NDArray[np.intp]) -> Place:
    return replace(table, rows=rows, blamed=[]).place(np.arange(min(len(rows), MOST_ROWS)))
