"""Tables that a program passes in: a data frame of any library, or a dict of columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics import Place, SpecError, data
from sclang.tables.table import Table


def from_frame(frame: Any, name: str) -> Table:
    """Messages count its rows from 1."""
    if type(frame).__name__ == "LazyFrame":
        frame = frame.collect()
    if isinstance(frame, Mapping):
        keys = list(frame)
    elif hasattr(frame, "__len__"):  # Arrow's `columns` are the cells, not the names.
        keys = list(getattr(frame, "column_names" if hasattr(frame, "num_rows") else "columns", []))
        levels = getattr(getattr(type(frame), "reset_index", None) and frame.index, "names", ())
        if named := [level for level in levels if level is not None and level not in keys]:
            frame, keys = frame.reset_index(named), [*named, *keys]
    else:
        keys = []
    if not keys:
        raise SpecError(data.not_a_table(Place(name), "it has no named columns"))
    length = _cells(frame[keys[0]]).size if isinstance(frame, Mapping) else len(frame)

    converted: dict[int, NDArray[Any]] = {}

    def cells_at(position: int) -> NDArray[Any]:
        if (cells := converted.get(position)) is None:
            cells = converted[position] = _cells(frame[keys[position]])
        if cells.shape != (length,):
            reason = f"`{keys[position]}` is not a column of {length} cells like `{keys[0]}`"
            raise SpecError(data.not_a_table(Place(name, (), str(keys[position])), reason))
        return cells

    return Table(name, list(map(str, keys)), cells_at, np.arange(1, length + 1), np.arange(length))


def _cells(column: Any) -> NDArray[Any]:
    if isinstance(column, np.ndarray) and hasattr(column, "mask"):
        column = column.tolist()
    if isinstance(column, list | tuple):
        is_numeric = set(map(type, column)) <= {int, float}
        return np.array(column) if is_numeric else np.fromiter(column, object, len(column))
    if hasattr(getattr(column, "type", None), "index_type"):  # NumPy would fill in Arrow's nulls.
        column = column.cast(column.type.value_type)
    # Asking a series directly spares NumPy several slow attribute look-ups.
    cells = column.__array__() if hasattr(type(column), "__array__") else np.asarray(column)
    if cells.dtype == np.float32:  # Widening alone would turn 0.1 into 0.10000000149.
        return cells.astype(str).astype(float)
    # As objects, times finer than a microsecond would turn into integers.
    return cells.astype("datetime64[us]") if cells.dtype.kind == "M" else cells
