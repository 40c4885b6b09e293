"""A program that reads an SPSS or Stata file, since a damaged one can crash pyreadstat.

It takes the arguments of `read` on standard input and answers on standard output, both pickled.
To start quickly it imports nothing of sclang.
"""

import pickle
import sys
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
import pyreadstat


def read(path: str, wanted: set[str] | None, most_rows: int, most_cells: int) -> dict[str, Any]:
    """The wanted columns, and those with value labels. Past a limit, only the size."""
    reader = pyreadstat.read_dta if path.lower().endswith(".dta") else pyreadstat.read_sav
    _, about = reader(path, metadataonly=True, output_format="dict")
    header, labels = about.column_names, about.variable_value_labels
    most = min(most_rows, most_cells // max(1, len(header)))
    columns: dict[str, Any] = {}
    if (about.number_rows or 0) <= most:
        chosen = [own for own in header if not wanted or own.casefold() in wanted or own in labels]
        columns, about = reader(
            path, usecols=chosen or header[:1], output_format="dict", row_limit=most + 1
        )
    packed = {name: _packed(columns.pop(name)) for name in list(columns)}
    return {"header": header, "labels": labels, "height": about.number_rows, "columns": packed}


def _packed(cells: list[Any]) -> tuple[Any, Any]:
    """Values, and which of them each row has."""
    if isinstance(next((cell for cell in cells if cell is not None), 0), int | float):
        return np.array(cells, float), slice(None)
    index: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(index.__getitem__, cells), np.int32, len(cells))
    return np.fromiter(index, object, len(index)), codes


if __name__ == "__main__":
    try:
        found = read(*pickle.load(sys.stdin.buffer))
    except pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError:
        sys.exit(2)  # Python itself ends with 1 on any other error.
    pickle.dump(found, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
