"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from python_calamine import (
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sclang.diagnostics import SpecError, data
from sclang.diagnostics.phrases import counted
from sclang.ir.labels import label_key
from sclang.tables.cell_formats import Block, Formats, open_formats
from sclang.tables.grids import LATEST_HEADER, Wanted, find_header, from_grid
from sclang.tables.limits import require_size
from sclang.tables.sheets import Book
from sclang.tables.table import Table, on_sheet

UNSAVED = "#formula with no saved value"


def open_workbook(path: Path) -> Book:
    with _translating():
        formats_of = open_formats(path)
        with path.open("rb") as file:  # By content, as an .xlsx is often renamed .xls.
            workbook = CalamineWorkbook.from_filelike(file)
    sheets = [own for own in workbook.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
    sizes: dict[str, int] = {}

    def read(name: str, wanted: Wanted) -> Table:
        with _translating():
            formats = formats_of(name)
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=formats.merged is None)
            filled = [at + 1 for at in sheet.end or (-1, -1)]
            ends = [filled, *((row + 1, column + 1) for row, column in formats.unsaved)]
            height, width = map(max, zip(*ends, strict=True))
            sizes[name] = height * width
            require_size(str(path), height, sum(sizes.values()))
            # Rows begin at the first filled column. Taken one by one, they need no collecting.
            grid, left = np.full((height, width), "", object), (sheet.start or (0, 0))[1]
            cells = chain.from_iterable(sheet.iter_rows(preserve_errors=True))
            block = grid[: filled[0], left : filled[1]]
            block[:] = np.fromiter(cells, object).reshape(block.shape)
        for row, column in formats.unsaved:
            grid[row, column] = UNSAVED
        merged = formats.merged
        if merged is None:
            merged = [Block(*first, *last) for first, last in sheet.merged_cell_ranges]
        table = _table(on_sheet(str(path), name), _as_shown(grid, formats), merged, wanted)
        return _refusing_unsaved(table, wanted) if formats.unsaved else table

    hidden = [own.name for own in sheets if own.visible != SheetVisibleEnum.Visible]
    return Book(str(path), [own.name for own in sheets], read, hidden)


@contextmanager
def _translating() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise OSError("it is protected by a password") from None
    except SpecError, PermissionError, ModuleNotFoundError:
        raise
    except Exception:  # The libraries have no one class for a broken file.
        raise OSError("it is damaged, or is not the workbook that its name says") from None


def _refusing_unsaved(table: Table, wanted: Wanted) -> Table:
    """Not before the column is read, since the sheet may not be the one that is chosen."""

    def cells_at(position: int) -> NDArray[Any]:
        cells, name = table.cells_at(position), table.header[position]
        is_wanted = wanted.ranges or label_key(name) in wanted.keys
        if is_wanted and (unsaved := cells[table.rows] == UNSAVED).any():
            raise SpecError(data.unsaved_formulas(table.place(unsaved)._replace(column=name)))
        return cells

    return replace(table, cells_at=cells_at)


def _as_shown(grid: NDArray[Any], formats: Formats) -> NDArray[Any]:
    """A percentage and an error are text, as they would be in a CSV file saved from the sheet."""
    cells = grid.reshape(-1)
    if CellError in set(map(type, cells)):
        cells[:] = [cell.value if isinstance(cell, CellError) else cell for cell in cells]
    height, width = grid.shape
    for top, left, bottom, right in formats.percentages:
        for row in range(top, min(bottom + 1, height)):
            for column in range(left, min(right + 1, width)):
                if type(cell := grid[row, column]) in (int, float):
                    grid[row, column] = f"{100 * cell:.15g}%"
    return grid


def _table(name: str, grid: NDArray[Any], merged: list[Block], wanted: Wanted) -> Table:
    """A cell that is merged down several rows is on each, unless it holds an outcome."""
    height, width = grid.shape
    tall = [own for own in merged if own.top < min(own.bottom, height) and own.left < width]
    head = grid[:LATEST_HEADER].copy()
    for top, left, bottom, _ in tall:
        head[top : bottom + 1, left] = grid[top, left]
    start = find_header(head, wanted.keys).rows_above + 1
    filled = [
        own
        for own in tall
        if own.top >= start and label_key(head[start - 1, own.left]) not in wanted.measured
    ]
    for top, left, bottom, _ in filled:
        grid[top : bottom + 1, left] = grid[top, left]
    table = from_grid(name, head[:start].tolist(), lambda at: grid[start:, at], wanted)
    if filled:
        table.note(f"Read on each row that they cover: {counted(len(filled), 'merged cell')}.")
    return table
