"""The example specs that ship with the package."""

import os
from importlib.resources import files
from pathlib import Path

from sclang.api import load

FOLDER = Path(str(files("sclang") / "specs"))


def examples() -> dict[str, str]:
    """Each example's name, and its first line, which says in brief what it is."""
    return {
        path.stem: path.read_text(encoding="utf-8").partition("\n")[0].strip("# .")
        for path in sorted(FOLDER.glob("*.sc"))
    }


def example_files(name: str) -> dict[Path, bytes]:
    """The spec and all that it reads, by their paths from its folder."""
    paths = load(FOLDER / f"{name}.sc").files
    return {Path(os.path.relpath(path, FOLDER)): path.read_bytes() for path in paths}
