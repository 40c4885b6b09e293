"""A synthesis's table of effect sizes that were computed elsewhere."""

from typing import NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import Log
from sclang.tables import expressions
from sclang.tables.reported import Numbers, admitted
from sclang.tables.table import Table
from sclang.tables.units import Grouping, group_rows


class Estimates(NamedTuple):
    """One entry for each row of `table`. NaN is missing."""

    table: Table
    units: Grouping
    values: Numbers
    errors: Numbers

    def notes(self) -> tuple[str, ...]:
        return tuple(self.table.notes)


def bind(table: Table, study: ir.Study) -> Estimates:
    log = Log()
    with log.catching():
        units = group_rows(table, study)
    with log.catching():
        values = expressions.numbers(table, study.role("estimate").value)
    with log.catching():
        role = study.role("se" if study.has("se") else "variance")
        spread = admitted(table, role, lambda numbers: numbers > 0, "above 0")
    log.raise_if_failed()
    table.set_aside(np.isnan(values) | np.isnan(spread), "missing", f"no estimate or {role.name}")
    return Estimates(table, units, values, spread if role.name == "se" else np.sqrt(spread))
