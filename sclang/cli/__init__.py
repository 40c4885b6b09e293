"""The `sclang` command. Only this package prints or exits."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from sclang.cli.arguments import parse_arguments

INTERRUPTED = 130


def main() -> NoReturn:
    # The matrices are tiny, so more threads only cost time. NumPy reads this when it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing NumPy makes many objects and no garbage.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):  # A file or a program gets every name intact.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = execute(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        status = INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    gc.freeze()  # Spares the interpreter a last collection as it exits.
    sys.exit(status)


def execute(words: list[str]) -> int:
    """0 for success, and 1 for an error in the spec or data. Wrong usage exits with 2."""
    options = parse_arguments(words)
    module, function = options.handler.split(".")
    return getattr(import_module(f"sclang.cli.{module}"), function)(options)
