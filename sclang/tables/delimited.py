"""CSV and TSV files."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from sys import intern

import numpy as np

from sclang.diagnostics import Place, SpecError, data
from sclang.files import read_encoded
from sclang.tables.grids import Header, Wanted, find_header, from_grid
from sclang.tables.limits import MOST_BYTES, require_size
from sclang.tables.table import Origin, Table

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# Rows are let go in batches too small to set off Python's garbage collector.
_BATCH = 256


def read_delimited(path: Path, wanted: Wanted) -> Table:
    name = str(path)
    text, encoding = read_encoded(path, MOST_BYTES)
    if "\0" in text:
        raise OSError("it has null characters, so it is damaged or is not a text file")
    separator, header = _layout(text, wanted.keys)
    lines = text.count("\n")
    require_size(name, lines - 1, text.count(separator) + lines)
    batches = _batches(text, separator, name, header.rows_above + 1)
    head: list[list[str]] = next(batches, [[]])
    width = max(1, len(head[-1]))
    require_size(name, lines - 1, (lines - 1) * width)
    cells: list[str] = []
    overlong: list[int] = []
    for batch in batches:
        if set(map(len, batch)) != {width}:
            first = len(head) + len(cells) // width + 1
            overlong += [at for at, row in enumerate(batch, first) if "".join(row[width:]).strip()]
            batch = [row[:width] + [""] * (width - len(row)) for row in batch]
        cells += map(intern, chain.from_iterable(batch))  # Most cells repeat another.
    # Without any of the columns, it is more use to hear of that.
    if overlong and (header.found or not wanted.columns):
        fault = f"cannot be read: there are more cells than the {width} in the header"
        raise SpecError(data.malformed(Place(name, tuple(overlong)), fault))
    table = from_grid(name, head, np.fromiter(cells, object, len(cells)).reshape(-1, width))
    fact = f"Read as {encoding} text, with {SEPARATORS[separator]} between cells."
    return replace(table, origin=Origin((fact,)))


def _layout(text: str, wanted: set[str]) -> tuple[str, Header]:
    """The separator and the row under which most of the wanted columns appear."""
    lines = text[: csv.field_size_limit() - 1].split("\n")
    best = ",", Header(0, 0, 0)
    for separator in SEPARATORS:
        found = find_header(csv.reader(lines, delimiter=separator, skipinitialspace=True), wanted)
        if found.found == len(wanted) > 0:
            return separator, found
        # Spaces part the words of any title, so they count only where they give every column.
        if found[:2] > best[1][:2] and separator != " ":
            best = separator, found
    return best


def _batches(text: str, separator: str, name: str, size: int) -> Iterator[list[list[str]]]:
    """The first batch has `size` rows."""
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    while True:
        batch: list[list[str]] = []
        try:
            batch.extend(islice(reader, size))
        except csv.Error:
            place = Place(name, (done + len(batch) + 1,))
            fault = "has a quoted cell that does not end properly"
            raise SpecError(data.malformed(place, fault)) from None
        if not batch:
            return
        yield batch
        done, size = done + len(batch), _BATCH
