"""Where each study's table comes from: the caller, or the file that the spec names."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from sclang import ir
from sclang.checker.folders import Folder
from sclang.diagnostics import NOWHERE, SpecError, data, names
from sclang.runtime.hashing import FileHashes, Snapshot
from sclang.tables.binding import wanted_by
from sclang.tables.frames import from_frame
from sclang.tables.opening import Files
from sclang.tables.table import Table


class Sources:
    """`given` maps a study's name to a table or a path. Without a `folder`, the spec opens none."""

    def __init__(
        self, program: ir.Program, folder: Folder | None, given: Mapping[str, Any]
    ) -> None:
        self._studies = {study.name: study for study in program.studies if study.data}
        self._folder, self._given = folder, given
        self._files, self._file_hashes = Files(), FileHashes()
        self._read: dict[str, tuple[str, str] | Snapshot] = {}
        if unknown := [name for name in given if name not in self._studies]:
            known = list(self._studies)
            raise SpecError(*(names.unknown_table(NOWHERE, str(name), known) for name in unknown))

    def table(self, name: str) -> Table:
        study = self._studies[name]
        assert study.data is not None
        layout, span = study.data.layout, study.data.span
        source = self._given.get(name)
        if source is None:
            if layout and layout.typed:
                columns = {
                    own.name: ir.lookup(layout.typed, own.name).items for own in layout.typed
                }
                return from_frame(columns, f"the data typed into `{name}`")
            if study.data.file is None:
                raise SpecError(data.no_table(span, name))
            if self._folder is None:
                raise SpecError(data.no_folder(span, name))
            source = self._folder.locate(study.data.file, span)
        try:
            if isinstance(source, str | PathLike):
                return self._file(study, Path(source))
            self._read[name] = snapshot = Snapshot(from_frame(source, f"the table for `{name}`"))
            return snapshot.table
        except SpecError as problem:
            raise SpecError(*(found.at(span) for found in problem.diagnostics)) from None

    def hashes(self) -> Iterator[tuple[str, str | None, tuple[str, ...], str]]:
        """The study, the file or else the columns, and the SHA-256, of all data read so far."""
        for name in filter(self._read.__contains__, self._studies):
            if isinstance(read := self._read[name], Snapshot):
                yield name, None, read.columns(), read.sha256()
            else:
                yield name, read[0], (), read[1]

    def _file(self, study: ir.Study, path: Path) -> Table:
        with self._file_hashes.reading(path):
            table = self._files.table(path, wanted_by(study))
        self._read[study.name] = path.name, self._file_hashes[path]
        return table
