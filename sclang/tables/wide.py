"""Turns a wide table, with a column for each case, outcome or session, into a long one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics import SpecError, layouts
from sclang.diagnostics.phrases import counted, quoted_list
from sclang.ir.labels import label_key
from sclang.ir.layouts import HEADING, Stack
from sclang.tables.labels import blank
from sclang.tables.stacking import end_to_end, joined_cells, shared_labels
from sclang.tables.table import Parts, Table

_NUMBERED = re.compile(r"(\D+?)(\d+(?:\.\d+)?)(\D*)")


def lengthen(table: Table, stacks: Sequence[Stack]) -> Table:
    """Each row once for every stacked column, whose name it carries in `heading`."""
    table.require(*stack.columns for stack in stacks)
    positions = [positions_of(table, stack) for stack in stacks]
    count = len(positions[0])
    for stack, own in zip(stacks, positions, strict=True):
        if len(own) != count:
            fault = layouts.unequal_lists(stack.span, stack.role, len(own), stacks[0].role, count)
            raise SpecError(fault)

    @cache
    def cells_at(position: int) -> NDArray[Any]:
        return np.tile(table.cells_at(position), count)

    long, codes = end_to_end(table.name, [table] * count, list(table.header), cells_at)
    value_labels, sources = dict(table.value_labels), {}
    empty = np.full(len(codes), len(stacks) > 1)
    for stack, own in zip(stacks, positions, strict=True):
        pieces = [(table, at) for at in own]
        long = long.with_column(stack.name, cells := joined_cells(pieces))
        value_labels[stack.name] = shared_labels(pieces)
        sources[stack.name] = Parts([table.header[at] for at in own], codes)
        empty[empty] = blank(cells[empty])
    headings = sources[stacks[0].name].names
    value_labels[HEADING] = numbered = _numbered(headings)
    long = long.with_column(
        HEADING, np.array(list(numbered or headings), None if numbered else object)[codes]
    )
    origin, sheets = table.origin, table.origin.sheets
    fact = (
        f"{counted(len(table.numbering), 'row')} of the file gave one row for each of "
        f"{counted(count, 'column')}: {quoted_list(headings)}."
    )
    origin = origin._replace(
        facts=(*origin.facts, fact),
        sheets=sheets and Parts(sheets.names, np.tile(sheets.codes, count)),
        headings=sources,
        added=origin.added | {HEADING},
    )
    long = replace(long, notes=table.notes, value_labels=value_labels, origin=origin)
    return long.set_aside(empty[long.rows], "padding", "nothing in any of the stacked columns")


def positions_of(table: Table, stack: Stack) -> list[int]:
    positions = list(map(table.position, stack.columns))
    if not stack.is_range:
        return positions
    first, last = sorted(positions)
    # A column with no heading only spaces the others out, unless something is in it.
    between = [
        at
        for at in range(first, last + 1)
        if table.header[at].strip() or not blank(table.cells_at(at)[table.rows]).all()
    ]
    keys = [label_key(table.header[at]) for at in between]
    if "" in keys or len(set(keys)) < len(keys):
        fault = "the columns in this range do not each have a heading of their own"
        raise SpecError(layouts.bad_layout(stack.span, fault, "name each one in the file"))
    return between


def _numbered(headings: Sequence[str]) -> dict[float, str]:
    """Headings such as "Session 1" and "Session 2" also stand for their numbers."""
    matches = [match for heading in headings if (match := _NUMBERED.fullmatch(heading))]
    numbered = {float(match[2]): match[0] for match in matches}
    alike = len({(label_key(match[1]), label_key(match[3])) for match in matches}) == 1
    is_signed = alike and re.search(r"(^|\s)[-\u2212.]$", matches[0][1])
    return numbered if alike and not is_signed and len(numbered) == len(headings) else {}
