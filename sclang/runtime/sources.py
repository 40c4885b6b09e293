"""Where each study's table comes from: the caller, or the file that the spec names."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from sclang import ir
from sclang.checker.folders import Folder
from sclang.diagnostics import NOWHERE, SpecError, data, names
from sclang.tables.delimited import read_delimited
from sclang.tables.expressions import columns_in
from sclang.tables.frames import from_frame
from sclang.tables.table import Table


class Sources:
    """`given` maps a study's name to a table or a path. Without a `folder`, the spec opens none."""

    def __init__(
        self, program: ir.Program, folder: Folder | None, given: Mapping[str, Any]
    ) -> None:
        self._studies = {study.name: study for study in program.studies if study.data}
        self._folder, self._given = folder, given
        if unknown := [name for name in given if name not in self._studies]:
            known = list(self._studies)
            raise SpecError(*(names.unknown_table(NOWHERE, str(name), known) for name in unknown))

    def table(self, name: str) -> Table:
        study = self._studies[name]
        assert study.data is not None
        source = self._given.get(name)
        if source is None:
            if study.data.file is None:
                raise SpecError(data.no_table(study.data.span, name))
            if self._folder is None:
                raise SpecError(data.no_folder(study.data.span, name))
            source = self._folder.locate(study.data.file, study.data.span)
        try:
            if isinstance(source, str | PathLike):
                described = study.model_copy(update={"requests": ()})
                return read_delimited(Path(source), [c.name for c in columns_in(described)])
            return from_frame(source, f"the table for `{name}`")
        except SpecError as problem:
            raise SpecError(*(found.at(study.data.span) for found in problem.diagnostics)) from None
