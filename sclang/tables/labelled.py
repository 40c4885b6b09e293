"""SPSS and Stata files, whose numbers may carry labels."""

import os
import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from sclang.diagnostics import SpecError, data
from sclang.ir.labels import label_key, label_text
from sclang.tables.frames import from_frame
from sclang.tables.grids import Wanted
from sclang.tables.limits import MOST_CELLS, MOST_ROWS, require_size
from sclang.tables.table import Origin, Table, ValueLabels


def read_labelled(path: Path, wanted: Wanted) -> Table:
    """Values that the file declares missing are missing."""
    if find_spec("pyreadstat") is None:
        raise ModuleNotFoundError(name="pyreadstat")
    name, program = str(path), "Stata" if path.suffix.lower() == ".dta" else "SPSS"
    damaged = f"it is damaged, or is not the {program} file that its name says"

    def read(keys: set[str] | None) -> dict[str, Any]:
        request = pickle.dumps((str(path.absolute()), keys, MOST_ROWS, MOST_CELLS))
        words = [sys.executable, "-P", str(Path(__file__).with_name("readstat_process.py"))]
        settings = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        finished = subprocess.run(words, input=request, capture_output=True, env=settings)
        if finished.returncode == 1:
            cause = finished.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise SpecError(data.unreadable(name, f"pyreadstat stopped with {cause}"))
        if finished.returncode:
            raise SpecError(data.unreadable(name, damaged))
        found = pickle.loads(finished.stdout)
        require_size(name, found["height"], found["height"] * len(found["header"]))
        columns = {own: values[codes] for own, (values, codes) in found["columns"].items()}
        return found | {"columns": columns}

    likely = read(None if wanted.ranges else wanted.keys)
    others = cache(lambda: read(None)["columns"])
    header, columns = likely["header"], likely["columns"]
    if not header:
        raise SpecError(data.unreadable(name, damaged))
    return replace(
        with_value_labels(name, columns, likely["labels"]),
        header=header,
        cells_at=lambda at: (columns if header[at] in columns else others())[header[at]],
        origin=Origin((f"Read as {program} data.",)),
    )


def with_value_labels(
    name: str, columns: dict[str, Any], labels: Mapping[str, Mapping[Any, str]]
) -> Table:
    """Text keeps its own spelling. Labels that are all numerals become the `columns` themselves."""
    known: dict[str, ValueLabels] = {}
    notes = []
    for column, given in labels.items():
        coded = {float(k): label_text(v) for k, v in given.items() if not isinstance(k, str)}
        if not (coded := {code: label for code, label in coded.items() if label and code == code}):
            continue
        if (cells := columns.get(column)) is None or cells.dtype.kind != "f":
            continue
        covered = np.isin(cells, list(coded)) | np.isnan(cells)
        if covered.all() and all(map(_is_numeral, coded.values())):
            columns[column] = np.fromiter(map(coded.get, cells.tolist(), repeat("")), object)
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
