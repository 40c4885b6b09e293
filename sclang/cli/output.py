"""Where a command's words go. A file is never written over an input."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sclang.diagnostics import Diagnostic, SpecError, data
from sclang.diagnostics.phrases import counted


def complain(diagnostics: Sequence[Diagnostic]) -> None:
    sys.stdout.flush()
    for found in diagnostics:
        print(f"\n{found}", file=sys.stderr)
    severities = [found.severity for found in diagnostics]
    if counts := [counted(severities.count(kind), kind) for kind in sorted(set(severities))]:
        print(f"\n{' and '.join(counts)}.", file=sys.stderr)


def require_writable(path: Path, inputs: Iterable[Path]) -> None:
    """Asked before a run, which may be long."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise SpecError(data.unwritable(str(path), "it is a folder"))
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise SpecError(data.unwritable(str(path), f"there is no folder {path.parent}"))
    if any(_same_file(path, other) for other in inputs):
        raise SpecError(data.unwritable(str(path), "it is one of the inputs"))


def require_folder(path: Path) -> None:
    """The folder for figures is made when they are written, unless a file stands in its way."""
    nearest = next((own for own in (path, *path.parents) if os.path.lexists(own)), path)
    if not os.path.isdir(nearest):  # noqa: PTH112
        raise _no_figure(path, f"{nearest} is not a folder")


def require_distinct(figures: Iterable[Path], inputs: Sequence[Path], output: Path | None) -> None:
    for path in figures:
        if os.path.isdir(path):  # noqa: PTH112
            raise _no_figure(path, "it is a folder")
        if os.path.exists(path) and any(_same_file(path, own) for own in inputs):  # noqa: PTH110
            raise _no_figure(path, "it is one of the inputs")
        if output and os.path.realpath(path) == os.path.realpath(output):
            raise _no_figure(path, "it is the `--output` too")


def _no_figure(path: Path, reason: str) -> SpecError:
    found = data.unwritable(str(path), reason)
    return SpecError(replace(found, help="choose another folder for `--figures`"))


def _same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError, ValueError:
        return False
