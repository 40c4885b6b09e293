"""Chooses a sheet, or stacks several. The data frames of an R file count as its sheets."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics import Diagnostic, SpecError, layouts
from sclang.diagnostics.phrases import counted, quoted_list
from sclang.ir.labels import label_key
from sclang.ir.layouts import SHEET
from sclang.tables.grids import Wanted
from sclang.tables.stacking import Piece, end_to_end, joined_cells, shared_labels
from sclang.tables.table import Origin, Parts, Table
from sclang.tables.wide import positions_of


class Book(NamedTuple):
    name: str
    sheets: Sequence[str]
    read: Callable[[str, Wanted], Table]
    hidden: Collection[str] = ()


def read_sheets(book: Book, wanted: Wanted) -> Table:
    """Sheets are stacked if the spec lists several, or uses the column `sheet`."""
    names = [_named(book, name) for name in wanted.sheets]
    tables = {
        name: book.read(name, wanted)
        for name in names or [name for name in book.sheets if name not in book.hidden]
    }
    if not tables:
        raise OSError("it holds no table")
    keys = wanted.keys - {SHEET}
    found = {name: len(keys & set(map(label_key, own.header))) for name, own in tables.items()}
    complete = [name for name in tables if found[name] == len(keys)]
    likeliest = max(tables, key=lambda name: (found[name], len(tables[name])))
    has_own = SHEET in map(label_key, tables[likeliest].header)
    if len(names) > 1 or (SHEET in wanted.keys and not has_own):
        # A codebook names a column or so; a sheet with half of them is data with a fault.
        chosen = names or [name for name in tables if 2 * found[name] >= len(keys)] or [likeliest]
        columns = [column for column in wanted.columns if label_key(column.name) != SHEET]
        parts = {name: tables[name] for name in chosen}
        table = _stacked(book.name, parts, wanted._replace(columns=columns), has_own)
    elif len(filled := [name for name in complete if len(tables[name])]) > 1 and keys:
        raise SpecError(layouts.ambiguous_sheet(book.name, filled))
    else:
        chosen, table = [likeliest], tables[likeliest]
    if names:
        return table
    if others := [name for name, own in tables.items() if name not in chosen and any(own.header)]:
        table.note(f"Sheets not read, as they lack the columns: {quoted_list(others)}.")
    if book.hidden:
        table.note(f"Sheets not read, as they are hidden: {quoted_list(book.hidden)}.")
    return table


def _named(book: Book, name: str) -> str:
    alike = [own for own in book.sheets if label_key(own) == label_key(name)]
    if name not in alike and len(alike) != 1:
        raise SpecError(layouts.no_sheet(book.name, name, list(filter(None, book.sheets))))
    return name if name in alike else alike[0]


def _faults(tables: dict[str, Table], wanted: Wanted) -> dict[str, tuple[Diagnostic, ...]]:
    """A range must take in the same columns on every sheet, or some would be lost."""
    faults = {}
    spanned: dict[str, list[str]] = {}
    for sheet, table in tables.items():
        try:
            table.require(wanted.columns)
            for stack in wanted.ranges:
                own = [table.header[at] for at in positions_of(table, stack)]
                first = spanned.setdefault(stack.name, own)
                if set(map(label_key, own)) != set(map(label_key, first)):
                    raise SpecError(layouts.uneven_range(stack.span, table.place(), own, first))
        except SpecError as problem:
            faults[sheet] = problem.diagnostics
    return faults


def _stacked(name: str, tables: dict[str, Table], wanted: Wanted, has_own: bool) -> Table:
    """Columns are matched by name, in whatever order each sheet has them."""
    columns, faults = wanted.columns, _faults(tables, wanted)
    spellings = {label_key(column.name): column.name for column in columns}
    positions: dict[str, dict[str, int]] = {}
    for sheet, table in tables.items():
        keys = list(map(label_key, table.header))
        positions[sheet] = {key: at for at, key in enumerate(keys) if key and keys.count(key) == 1}
        if sheet not in faults:
            positions[sheet] |= {label_key(own.name): table.position(own) for own in columns}
    if len(faults) == len(tables):
        raise SpecError(*(*own for own in faults.values()))
    # The first sound sheet sets the order, which matters to a range of columns.
    header: dict[str, str] = {}
    for sheet in sorted(tables, key=faults.__contains__):
        for key, at in positions[sheet].items():
            header.setdefault(key, spellings.get(key, tables[sheet].header[at]))
    keys = list(header)

    def pieces(key: str) -> list[Piece]:
        return [(table, positions[sheet].get(key)) for sheet, table in tables.items()]

    @cache
    def cells_at(position: int) -> NDArray[Any]:
        return joined_cells(pieces(keys[position]))

    joined, codes = end_to_end(name, list(tables.values()), list(header.values()), cells_at)
    if any(table.value_labels for table in tables.values()):
        joined = replace(joined, value_labels={header[k]: shared_labels(pieces(k)) for k in keys})
    if not has_own:
        joined = joined.with_column(SHEET, np.array(list(tables), object)[codes])
    inferred: dict[str, list[str]] = {}
    for sheet, table in tables.items():
        for note in (*table.origin.facts, *table.notes):
            inferred.setdefault(note, []).append(sheet)
    facts = [f"Read {counted(len(tables), 'sheet')}."]
    facts += [f"On {quoted_list(sheets)}: {note}" for note, sheets in inferred.items()]
    added = frozenset(() if has_own else (SHEET,))
    return replace(
        joined, origin=Origin(tuple(facts), Parts(list(tables), codes), {}, added, faults)
    )
