"""SPSS and Stata files, whose numbers may carry labels."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sclang.ir.labels import label_key, label_text
from sclang.tables.frames import from_frame
from sclang.tables.limits import MOST_CELLS, MOST_ROWS, require_size
from sclang.tables.table import Origin, Table, ValueLabels


def read_labelled(path: Path) -> Table:
    """Values that the file declares missing are missing."""
    import pyreadstat

    is_stata = path.suffix.lower() == ".dta"
    read, program = (pyreadstat.read_dta, "Stata") if is_stata else (pyreadstat.read_sav, "SPSS")
    name = str(path)
    try:
        _, about = read(name, metadataonly=True, output_format="dict")
        stated, width = about.number_rows or 0, max(1, about.number_columns)
        require_size(name, stated, stated * width)
        most = min(MOST_ROWS, MOST_CELLS // width)
        columns, about = read(name, output_format="dict", row_limit=most + 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        raise OSError(f"it is damaged, or is not the {program} file that its name says") from None
    require_size(name, about.number_rows, about.number_rows * width)
    table = with_value_labels(name, columns, about.variable_value_labels)
    return replace(table, origin=Origin((f"Read as {program} data.",)))


def with_value_labels(
    name: str, columns: dict[str, Any], labels: Mapping[str, Mapping[Any, str]]
) -> Table:
    """Text keeps its own spelling. Labels that are all numerals are the values themselves."""
    known: dict[str, ValueLabels] = {}
    notes = []
    for column, given in labels.items():
        coded = {float(k): label_text(v) for k, v in given.items() if not isinstance(k, str)}
        if not (coded := {code: label for code, label in coded.items() if label and code == code}):
            continue
        cells = columns[column] = np.array(columns[column], float)
        covered = np.isin(cells, list(coded)) | np.isnan(cells)
        if covered.all() and all(map(_is_numeral, coded.values())):
            columns[column] = [coded.get(cell) for cell in cells.tolist()]
            notes.append(f"The value labels of `{column}` are numbers, and are read as its values.")
            continue
        # Two codes must not become one label.
        uses = Counter(map(label_key, [*coded.values(), *np.unique(cells[~covered]).tolist()]))
        known[column] = {
            code: label if uses[label_key(label)] == 1 else f"{label} ({code:g})"
            for code, label in coded.items()
        }
    table = from_frame(columns, name)
    return replace(table, value_labels=known, notes=dict.fromkeys(notes))


def _is_numeral(label: str) -> bool:
    return label.removeprefix("-").replace(".", "", 1).isdecimal()
