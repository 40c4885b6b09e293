"""`sclang run --watch`: runs again whenever the spec or its data change."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from sclang.api import draft
from sclang.checker.sources import read_spec
from sclang.diagnostics import NOWHERE, SpecError

GLANCE = 0.2
CLEAR_SCREEN = "\x1b[H\x1b[2J"


def watch(spec: Path, tables: Iterable[Path], run: Callable[[], object]) -> NoReturn:
    inputs = {spec, *tables}
    while True:
        with suppress(SpecError):  # The run reports it.
            inputs.update(draft(read_spec(spec, NOWHERE), spec).files)
        seen = _states(inputs)
        print(CLEAR_SCREEN * sys.stderr.isatty(), end="", file=sys.stderr, flush=True)
        run()
        sys.stdout.flush()
        print(f"\nWatching {spec} and its data. Ctrl-C stops.", file=sys.stderr, flush=True)
        # A file is taken once it has stood still for a glance, as it may be half written.
        last = seen
        while (now := _states(inputs)) == seen or now != last:
            last = now
            time.sleep(GLANCE)


def _states(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    states = {}
    for path in paths:
        with suppress(OSError, ValueError):
            status = path.stat()
            states[path] = status.st_mtime_ns, status.st_size
    return states
