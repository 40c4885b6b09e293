"""Where the paths in a spec start from, and how far they may lead."""

import os
from pathlib import Path
from typing import NamedTuple

from sclang.diagnostics import Span, SpecError, syntax


class Folder(NamedTuple):
    path: Path
    confined: bool

    def locate(self, relative: str | Path, span: Span) -> Path:
        path = self.path / relative
        # By name first: merely resolving a path on a Windows share would reach the network.
        if self.confined and not all(
            "\0" not in str(path) and Path(full(path)).is_relative_to(full(self.path))
            for full in (os.path.abspath, os.path.realpath)
        ):
            raise SpecError(syntax.outside_folder(span, str(relative)))
        return path
