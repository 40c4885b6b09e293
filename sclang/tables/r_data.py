"""Data frames that R has saved. Other objects in the file are passed over, and nothing is run."""

import bz2
import gzip
import lzma
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from rdata.parser import CharFlags, RObjectType, parse_data

from sclang.diagnostics import SpecError
from sclang.tables.grids import Wanted
from sclang.tables.labelled import with_value_labels
from sclang.tables.limits import MOST_BYTES, require_size, require_unpacked
from sclang.tables.sheets import Book
from sclang.tables.table import Origin, Table, on_sheet

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_NUMBERS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL)


def open_r_data(path: Path) -> Book:
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    try:
        with opener(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
            require_unpacked(str(path), len(content), MOST_BYTES)
            if content[:2] in _OPENERS:
                raise ValueError("packed twice")
            # The parser warns unless it is told which kind this is; a workspace starts with RD.
            kind = ".rda" if content.startswith(b"RD") else ".rds"
            frames = dict(_data_frames(parse_data(content, extension=kind).object, ""))
    except SpecError:
        raise
    except Exception:  # The parser has no one class for a broken file.
        raise OSError("it is damaged, or is not the R data file that its name says") from None

    def read(name: str, _: Wanted) -> Table:
        return _table(frames[name], on_sheet(str(path), name) if name else str(path))

    return Book(str(path), list(frames), read)


def _data_frames(saved: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The object itself, or those in a workspace or a plain list, by their names."""
    attributes = _pairs(saved.attributes)
    if "data.frame" in _texts(attributes.get("class")):
        yield name, saved
    elif saved.info.type == RObjectType.LIST and not name:
        for own, part in _pairs(saved).items():
            yield from _data_frames(part, own)
    elif saved.info.type == RObjectType.VEC and "class" not in attributes:
        names = _texts(attributes.get("names")) or [""] * len(saved.value)
        for at, (own, part) in enumerate(zip(names, saved.value, strict=True), 1):
            yield from _data_frames(part, f"{name}${own or at}".removeprefix("$"))


def _table(frame: Any, name: str) -> Table:
    columns: dict[str, NDArray[Any]] = {}
    labels = {}
    for column, vector in zip(
        _texts(_pairs(frame.attributes).get("names")), frame.value, strict=False
    ):
        attributes = _pairs(vector.attributes)
        if "dim" in attributes and _numbers(attributes["dim"])[1:].prod() != 1:
            continue
        if vector.info.type == RObjectType.STR:
            cells = np.array(_texts(vector), object)
        elif vector.info.type in _NUMBERS:
            require_size(name, len(vector.value), len(vector.value) * len(frame.value))
            cells = _cells(vector, attributes)
        else:
            continue
        if column in columns:
            raise OSError(f"two of its columns are called `{column}`")
        columns[column] = cells
        if (coded := attributes.get("labels")) and cells.dtype.kind == "f":  # From haven.
            words = _texts(_pairs(coded.attributes).get("names"))
            labels[column] = dict(zip(_numbers(coded).tolist(), words, strict=False))
    table = with_value_labels(name, columns or {"": np.zeros(0)}, labels)
    return replace(table, origin=Origin(("Read as R data.",)))


def _cells(vector: Any, attributes: dict[str, Any]) -> NDArray[Any]:
    numbers, classes = _numbers(vector), _texts(attributes.get("class"))
    if "factor" in classes:
        levels = np.array(["", *_texts(attributes.get("levels"))], object)
        return levels[np.nan_to_num(numbers).astype(np.intp)]
    if "Date" in classes:
        return np.floor(numbers).astype("datetime64[D]")
    if "POSIXct" in classes:
        return _clock_times(numbers, "".join(_texts(attributes.get("tzone"))[:1]))
    if vector.info.type == RObjectType.LGL:
        return np.array(["", "FALSE", "TRUE"], object)[np.nan_to_num(numbers + 1).astype(np.intp)]
    if declared := attributes.get("na_values"):
        numbers[np.isin(numbers, _numbers(declared))] = np.nan
    if declared := attributes.get("na_range"):
        low, high = _numbers(declared)
        numbers[(low <= numbers) & (numbers <= high)] = np.nan
    return numbers


def _clock_times(seconds: NDArray[np.float64], zone: str) -> NDArray[Any]:
    """As R shows them: in the column's time zone, or without one in this computer's."""
    try:
        where = ZoneInfo(zone) if zone else None
        times = [datetime.fromtimestamp(at, where) if at == at else None for at in seconds.tolist()]
    except KeyError, ValueError, OverflowError:
        return np.full(len(seconds), f"a time in the unknown zone {zone}", object)
    return np.array([time and time.replace(tzinfo=None) for time in times], object)


def _numbers(vector: Any) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN, until it is added to.
        return np.ma.filled(vector.value.astype(float), np.nan) + 0.0


def _pairs(node: Any) -> dict[str, Any]:
    """A pairlist, such as a workspace or an object's attributes."""
    found = {}
    while node is not None and node.info.type == RObjectType.LIST:
        if node.tag is not None:
            found[_text((node.tag.referenced_object or node.tag).value)] = node.value[0]
        node = node.value[1]
    return found


def _texts(vector: Any) -> list[str]:
    if vector is None or vector.info.type != RObjectType.STR:
        return []
    return list(map(_text, vector.value))


def _text(string: Any) -> str:
    """Unmarked text that is not UTF-8 comes from R on Windows."""
    content = string.value or b""
    if not string.info.gp & CharFlags.LATIN1.value:
        with suppress(UnicodeDecodeError):
            return content.decode()
    return content.decode("cp1252", "backslashreplace")
