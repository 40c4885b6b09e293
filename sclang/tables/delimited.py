"""CSV and TSV files. The header is the row that holds the columns that the spec names."""

import csv
from collections.abc import Collection
from functools import cache
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics import Place, SpecError, data
from sclang.diagnostics.phrases import counted
from sclang.files import read_text
from sclang.ir.labels import label_key
from sclang.tables.table import Table

MOST_BYTES = 200_000_000
LATEST_HEADER = 50
SEPARATORS = ",;\t|"
OTHER_FORMATS = (".xlsx", ".xls", ".xlsm", ".ods", ".numbers", ".sav", ".dta", ".rds", ".rdata")


def read_delimited(path: Path, wanted: Collection[str]) -> Table:
    name = str(path)
    try:
        if path.suffix.lower() in OTHER_FORMATS:
            raise OSError(f"sclang does not read {path.suffix} files")
        text = read_text(path, MOST_BYTES)
    except OSError as problem:
        raise SpecError(data.unreadable(name, problem.strerror or str(problem))) from None
    separator, start = _layout(text, {label_key(column) for column in wanted})
    records = _records(text, separator, name)
    header = [cell.strip() for cell in records[start]] if records else []
    kept = [at for at in range(start + 1, len(records)) if "".join(records[at]).strip()]
    if overlong := [at + 1 for at in kept if "".join(records[at][len(header) :]).strip()]:
        fault = f"cannot be read: there are more cells than the {len(header)} in the header"
        raise SpecError(data.malformed(Place(name, tuple(overlong)), fault))

    @cache
    def cells_at(position: int) -> NDArray[Any]:
        rows = map(records.__getitem__, kept)
        return np.array([row[position] if position < len(row) else "" for row in rows], object)

    table = Table(name, header, cells_at, np.array(kept, np.intp) + 1, np.arange(len(kept)))
    if any("".join(record).strip() for record in records[:start]):
        table.note(f"The header is in row {start + 1}; {counted(start, 'row')} above it not read.")
    return table


def _layout(text: str, wanted: set[str]) -> tuple[str, int]:
    """The separator and the row under which most of the wanted columns appear."""
    lines = text[: csv.field_size_limit() - 1].split("\n")
    best, layout = (0, 0), (SEPARATORS[0], 0)
    for separator in SEPARATORS:
        records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for start, record in enumerate(islice(records, LATEST_HEADER)):
            keys = {label_key(cell) for cell in record} - {""}
            if (score := (len(wanted & keys), len(keys))) > best and score[0] >= best[0] + (
                best[0] > 0
            ):
                best, layout = score, (separator, start)
            if best[0] == len(wanted):
                return layout
    return layout


def _records(text: str, separator: str, name: str) -> list[list[str]]:
    records: list[list[str]] = []
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        records.extend(reader)
    except csv.Error:
        place = Place(name, (len(records) + 1,))
        raise SpecError(
            data.malformed(place, "has a quoted cell that does not end properly")
        ) from None
    return records
