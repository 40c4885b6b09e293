"""A file is written whole or not at all."""

import os
import shutil
from pathlib import Path

from sclang.diagnostics import SpecError, data


def write_file(path: Path, content: bytes, make_folder: bool = False) -> None:
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as problem:
        raise SpecError(data.unwritable(str(path), problem.strerror or str(problem))) from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".sclang-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
