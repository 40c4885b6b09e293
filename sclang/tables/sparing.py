"""Lets the sound studies of a file go on when another has bad cells."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics import Diagnostic, SpecError
from sclang.diagnostics.phrases import listing
from sclang.tables.faults import thoroughly
from sclang.tables.splits import split_rows
from sclang.tables.table import Table
from sclang.tables.units import Unit

_OF_CELLS = frozenset({"blank-cell", "impossible-value", "not-computable", "not-numbers"})


def sparing(bind: Callable[[Table], Any], table: Table, study: ir.Study) -> Any:
    """What `bind` makes of the table, with any study or measure that has bad cells set aside."""
    untried = table.trial()
    try:
        return bind(table)
    except SpecError as problem:
        if not {found.code for found in problem.diagnostics} <= _OF_CELLS:
            raise
        faults: dict[Unit, tuple[Diagnostic, ...]] = {}
        faulty = np.zeros(len(table), bool)
        for unit, rows in _splits(untried, study).items():
            try:
                thoroughly(bind, untried.take(rows).trial())
            except SpecError as own:
                if any(found.code in _OF_CELLS for found in own.diagnostics):
                    faults[unit], faulty[rows] = own.diagnostics, True
        if not faults or faulty.all():
            raise
    bound = bind(table.set_aside(faulty, "unusable", f"faults in {listing(faults)}"))
    return replace(bound, set_aside={**bound.set_aside, **faults})


def _splits(table: Table, study: ir.Study) -> dict[Unit, Any]:
    """None, if some row does not say which study it belongs to."""
    try:
        return split_rows(table, study)
    except SpecError:
        return {}
