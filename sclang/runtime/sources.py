"""Where each study's table comes from: the caller, or the file that the spec names."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from sclang import ir
from sclang.checker.folders import Folder
from sclang.diagnostics import NOWHERE, SpecError, data, names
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
        self._files = Files()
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
                return self._files.table(Path(source), wanted_by(study))
            return from_frame(source, f"the table for `{name}`")
        except SpecError as problem:
            raise SpecError(*(found.at(span) for found in problem.diagnostics)) from None
