"""Lays tables, or columns, end to end."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.tables.limits import require_size
from sclang.tables.table import LeftOut, Table, ValueLabels

# A table, and the position of a column if it has that column.
type Piece = tuple[Table, int | None]


def end_to_end(
    name: str, tables: Sequence[Table], header: list[str], cells_at: Callable[[int], NDArray[Any]]
) -> tuple[Table, NDArray[np.intp]]:
    """The joined table, and which of `tables` each of its rows is from."""
    sizes = [len(table.numbering) for table in tables]
    require_size(name, sum(sizes), 0)
    placed = list(zip(tables, np.cumsum([0, *sizes[:-1]]), strict=True))
    joined = Table(
        name,
        header,
        cells_at,
        np.concatenate([table.numbering for table in tables]),
        np.concatenate([table.rows + offset for table, offset in placed]),
        left_out=[
            LeftOut(fate, reason, rows + offset)
            for table, offset in placed
            for fate, reason, rows in table.left_out
        ],
    )
    return joined, np.arange(len(tables)).repeat(sizes)


def shared_labels(pieces: Sequence[Piece]) -> ValueLabels:
    """The value labels, if all the columns have the same."""
    first, *others = map(_labels, pieces)
    return first if all(other == first for other in others) else {}


def joined_cells(pieces: Sequence[Piece]) -> NDArray[Any]:
    """Numbers that stand for different things in different columns give way to their labels."""
    spelt_out = not shared_labels(pieces)
    columns = []
    for table, at in pieces:
        cells = np.full(len(table.numbering), np.nan) if at is None else table.cells_at(at)
        if spelt_out and (labels := _labels((table, at))):
            cells = np.array([labels.get(cell, cell) for cell in cells.tolist()], object)
        columns.append(cells)
    if not all(cells.dtype.kind in "fiu" for cells in columns):
        columns = [cells.astype(object) for cells in columns]
    return np.concatenate(columns)


def _labels(piece: Piece) -> ValueLabels:
    table, at = piece
    return {} if at is None else table.value_labels.get(table.header[at], {})
