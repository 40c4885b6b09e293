"""Hashes of data as a run read them, whatever becomes of the file or the table afterwards."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics import SpecError, data
from sclang.tables.table import Table


class FileHashes(dict[Path, str]):
    """A file is hashed once, so it must stay the same for as long as studies read it."""

    def __init__(self) -> None:
        self._states: dict[Path, object] = {}

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        before = self._states.setdefault(path, _state(path))
        yield
        with suppress(OSError):
            if path not in self:
                with path.open("rb") as file:
                    self[path] = hashlib.file_digest(file, "sha256").hexdigest()
        if path not in self or _state(path) != before:
            raise SpecError(data.unreadable(str(path), "it changed during the run; run it again"))


class Snapshot:
    """Copies each column of a caller's table when it is read. Hashing waits until it is wanted."""

    def __init__(self, original: Table) -> None:
        self._original = original
        self._copies: dict[int, NDArray[Any]] = {}
        self.table = replace(original, cells_at=self._cells_at)

    def columns(self) -> tuple[str, ...]:
        return tuple(sorted(self._original.header[at] for at in self._copies))

    def sha256(self) -> str:
        """It does not depend on the order of the columns, or on the width of their numbers."""
        digest = hashlib.sha256()
        for at in sorted(self._copies, key=self._original.header.__getitem__):
            cells = self._copies[at]
            digest.update(json.dumps([self._original.header[at], len(cells)]).encode())
            if cells.dtype.kind in "iuf":
                numbers = cells.astype(float)
                digest.update(np.where(np.isnan(numbers), np.nan, numbers).astype("<f8").tobytes())
            else:
                digest.update(json.dumps(cells.tolist(), default=str).encode())
        return digest.hexdigest()

    def _cells_at(self, position: int) -> NDArray[Any]:
        if position not in self._copies:
            self._copies[position] = self._original.cells_at(position).copy()
        return self._copies[position]


def _state(path: Path) -> object:
    with suppress(OSError, ValueError):  # The reader says what is wrong.
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
