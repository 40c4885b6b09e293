"""The processes or the cluster that a simulation runs on, and its progress bar."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
lazy from concurrent.futures import CancelledError, ProcessPoolExecutor
lazy from multiprocessing import active_children

from sclang.diagnostics import SpecError, simulation

BAR_WIDTH = 30
QUIET_SECONDS = 1.0
SECONDS_BETWEEN_LINES = 10.0  # where standard error is a file, and cannot be redrawn
SECONDS_TO_CONNECT = 10


@contextmanager
def executor(workers: int, scheduler: str | None) -> Iterator[Any]:
    if scheduler:
        with _cluster(scheduler) as client:
            yield client
    elif workers > 1:
        others = set(active_children())
        # Ctrl-C reaches every process of the terminal; only this one should answer it.
        pool = ProcessPoolExecutor(
            workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
        )
        try:
            yield pool
        except KeyboardInterrupt:
            for process in set(active_children()) - others:  # A chunk can take many seconds.
                process.terminate()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
    else:
        yield None


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SpecError(simulation.no_dask()) from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as problem:
        raise SpecError(simulation.lost_workers(str(problem))) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
            yield client.get_executor(pure=False)
        except (KilledWorker, TimeoutError, CancelledError, ImportError) as problem:
            raise SpecError(
                simulation.lost_workers(str(problem) or "the scheduler went away")
            ) from None


class ProgressBar:
    """Says nothing on a short run."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._due = time.monotonic() + (QUIET_SECONDS if self._redraws else SECONDS_BETWEEN_LINES)
        self._drawn = False

    def __call__(self, result: str, share: float) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (0.1 if self._redraws else SECONDS_BETWEEN_LINES)
        self._drawn = True
        line = f"[{'#' * round(share * BAR_WIDTH):<{BAR_WIDTH}}] {share:4.0%} {result[:36]:<36}"
        sys.stderr.write(f"\r{line}" if self._redraws else f"{line.rstrip()}\n")
        sys.stderr.flush()

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn and self._redraws:
            sys.stderr.write(f"\r{'':<{BAR_WIDTH + 44}}\r")
