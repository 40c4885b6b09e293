"""Finds the faults that lie behind other faults, so that one check lists them all."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sclang.diagnostics import Diagnostic, Log, SpecError
from sclang.tables.table import Table

MOST_PASSES = 5
# Leaving rows out cannot cause these, as it could an absent label or an incomplete pair.
_OF_ROWS = frozenset(
    {
        "blank-cell",
        "design-mismatch",
        "impossible-value",
        "not-computable",
        "not-dates",
        "not-numbers",
        "outside-scale",
        "repeated-time",
        "unlisted-label",
    }
)


def thoroughly[Bound](bind: Callable[[Table], Bound], table: Table) -> Bound:
    """If `bind` fails, it is tried on the rows that were not blamed, only to find more faults."""
    log = Log()
    with log.catching():
        return bind(table)
    for _ in range(MOST_PASSES):
        if not table.blamed:
            break
        rest = table.take(~np.isin(table.rows, np.concatenate(table.blamed)))
        if len(rest) in (0, len(table)):
            break
        table, known = rest.trial(), set(map(_kind, log.diagnostics))
        try:
            more, table = spared_faults(bind(table)), table.trial()
        except SpecError as problem:
            more = list(problem.diagnostics)
        # A phase that is out of order would otherwise be reported again for its next row.
        log.add(*(found for found in more if _is_of_rows(found) and _kind(found) not in known))
    raise SpecError(*log.diagnostics)


def spared_faults(bound: Any) -> list[Diagnostic]:
    """Those of the studies that were set aside so that the rest of a file could go on."""
    faults = getattr(bound, "set_aside", {}).values()
    return [replace(found, severity="warning") for own in faults for found in own]


def _kind(found: Diagnostic) -> object:
    return found.code, found.data and found.data._replace(rows=())


def _is_of_rows(found: Diagnostic) -> bool:
    return found.code in _OF_ROWS and bool(found.data and found.data.rows)
