"""Whether the rows of each study are laid out as its group design says."""

from collections.abc import Iterator

import numpy as np

from sclang.diagnostics import Diagnostic, SpecError, data, groups
from sclang.diagnostics.phrases import row_list
from sclang.tables.expressions import columns_in
from sclang.tables.labels import ranked
from sclang.tables.units import Unit
lazy from sclang.tables.groups import GroupData

_WHOLE = "a whole number from {} up"
# The least that each reported figure can be, and whether it is a count.
_LEAST = {"sd": (0, False), "count": (2, True), "events": (0, True)}


def faults(whole: GroupData) -> dict[Unit, tuple[Diagnostic, ...]]:
    """In a file of several studies or measures, one that is faulty is set aside."""
    assert whole.study.design is not None
    if "count" in whole.variables:
        check = _summaries
    elif "pair" in whole.variables:
        check = _pairs
    elif whole.study.design.name == "before_after" and "unit" in whole.variables:
        check = _lasting_groups
    else:
        return {}
    found = {unit: tuple(check(own)) for unit, own in whole.splits().items()}
    if all(found.values()):
        raise SpecError(*next(iter(found.values())))
    return {unit: data.naming(unit, own) for unit, own in found.items() if own}


def _summaries(split: GroupData) -> Iterator[Diagnostic]:
    study, table = split.study, split.table
    arms = {None: np.ones(len(table), bool)}
    if "group" in split.variables:
        treated = split.variables["group"][0].values == 1
        arms = {"treatment": treated, "control": ~treated}  # type: ignore[dict-item]
    for arm, rows in arms.items():
        if (count := int(rows.sum())) != 1:
            span = study.role("count").span
            yield groups.summary_rows(span, table.place(rows), str(split.unit), count, arm)
    for name, (variable, *_) in split.variables.items():
        kind, values = name.removeprefix("control_"), variable.values
        if kind not in ("mean", *_LEAST):
            continue
        role, (least, is_count) = study.role(name), _LEAST.get(kind, (-np.inf, False))
        column = columns_in(role)[0]
        if (blank := np.isnan(values)).any():
            yield data.blank_cells(role.span, table.place(blank, column), f"`{name}`")
        elif (wrong := (values < least) | (is_count & (values % 1 != 0))).any():
            wanted = _WHOLE.format(least) if is_count else "0 or more"
            place = table.place(wrong, column)
            yield data.impossible_cells(role.span, place, f"`{name}`", values[wrong][0], wanted)


def _pairs(split: GroupData) -> Iterator[Diagnostic]:
    pair, role = split.variables["pair"][0], split.study.role("pair")
    cells = (2 * pair.values + split.variables["group"][0].values).astype(np.intp)
    if (crowded := np.bincount(cells)[cells] > 1).any():
        first = pair.values[crowded].min()
        place = split.table.place(pair.values == first, columns_in(role)[0])
        yield groups.broken_pair(role.span, place, pair.labels[int(first)])


def _lasting_groups(split: GroupData) -> Iterator[Diagnostic]:
    unit, role = split.variables["unit"][0], split.study.role("group")
    codes = unit.values.astype(np.intp)
    times = split.variables["time"][0].values
    periods = np.unique(times)
    _, cells = ranked(codes * len(periods) + periods.searchsorted(times))
    # A unit may be a place, with a row for each person.
    if (repeated := np.bincount(cells)[cells] > 1).any():
        rows = row_list(split.table.trial().place(repeated).rows)
        split.table.note(f"Some `{unit.name}` has several rows in one period; all count ({rows}).")
    treated = np.bincount(codes, split.variables["group"][0].values)
    if len(mixed := np.flatnonzero((treated > 0) & (treated < np.bincount(codes)))):
        place = split.table.place(codes == mixed[0], columns_in(role)[0])
        yield groups.changes_group(role.span, place, unit.labels[mixed[0]])
