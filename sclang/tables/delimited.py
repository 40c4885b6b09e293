"""CSV and TSV files."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from io import BytesIO, TextIOWrapper
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics import Place, SpecError, data
from sclang.files import read_encoded
from sclang.tables.grids import Header, Wanted, find_header, from_grid
from sclang.tables.limits import MOST_BYTES, require_size
from sclang.tables.table import Origin, Table

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# Rows are let go in batches too small to set off Python's garbage collector.
_BATCH = 256
# Equal cells share one string, until a column has so many different ones that few are equal.
_MOST_SHARED = 20_000


def read_delimited(path: Path, wanted: Wanted) -> Table:
    name = str(path)
    text, encoding = read_encoded(path, MOST_BYTES)
    if "\0" in text:
        raise OSError("it has null characters, so it is damaged or is not a text file")
    separator, header = _layout(text, wanted.keys)
    lines = text.count("\n")
    require_size(name, lines - 1, text.count(separator) + lines)
    rows = partial(_batches, _trimmed(text, separator).encode(), separator, name)
    head: list[list[str]] = next(rows(header.rows_above + 1), [[]])
    width = max(1, len(head[-1]))
    require_size(name, lines - 1, (lines - 1) * width)

    def read(positions: Iterable[int]) -> dict[int, NDArray[Any]]:
        columns: dict[int, list[str]] = {at: [] for at in positions}
        shared: dict[int, dict[str, str]] = {at: {} for at in columns}
        overlong: list[int] = []
        first = len(head) + 1
        for batch in islice(rows(len(head)), 1, None):
            if set(map(len, batch)) != {width}:
                overlong += [
                    n for n, row in enumerate(batch, first) if "".join(row[width:]).strip()
                ]
                batch = [row + [""] * (width - len(row)) for row in batch]
            for at, cells in columns.items():
                new, known = list(map(itemgetter(at), batch)), shared[at]
                sharing = len(known) < _MOST_SHARED
                cells += map(known.setdefault, new, new, strict=True) if sharing else new
            first += len(batch)
        # Without any of the columns, it is more use to hear of that.
        if overlong and (header.found or not wanted.columns):
            fault = f"cannot be read: there are more cells than the {width} in the header"
            raise SpecError(data.malformed(Place(name, tuple(overlong)), fault))
        return {at: np.fromiter(cells, object, len(cells)) for at, cells in columns.items()}

    likely = read(wanted.positions(head[-1]))
    others = cache(lambda: read(set(range(width)) - likely.keys()))
    table = from_grid(name, head, lambda at: (likely if at in likely else others())[at], wanted)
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


def _trimmed(text: str, separator: str) -> str:
    """Empty rows at the end would have every column read, to see that they are empty."""
    return text.rstrip(f"{separator} \n")


def _batches(content: bytes, separator: str, name: str, size: int) -> Iterator[list[list[str]]]:
    """The first batch has `size` rows."""
    lines = TextIOWrapper(BytesIO(content), "utf-8")  # StringIO takes four bytes a character.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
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
