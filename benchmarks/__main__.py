"""Times every job at three sizes, and says which speed targets are met."""

import argparse
import compileall
import multiprocessing
import os
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import sclang
from benchmarks import page, targets
from benchmarks.job import Cost
from benchmarks.measuring import MOST_SECONDS, measure

FAMILIES = {
    family: import_module(f"benchmarks.{module}").JOBS
    for family, module in {
        "Specs and the editor": "language",
        "Reading data": "readers",
        "Single-case studies": "single_case",
        "Synthesis": "synthesis",
        "Simulation": "simulation",
        "Reliability and trial planning": "reliability",
        "Group designs": "groups",
        "Reports": "reports",
    }.items()
}


def _measure(family: str, at: int, folder: Path) -> list[Cost]:
    return measure(FAMILIES[family][at], folder)


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, so that a failure, a crash or a hang costs only that job."""
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(1, context, signal.alarm, (2 * MOST_SECONDS,)) as process:
        try:
            return process.submit(function, *arguments).result()
        except Exception:
            traceback.print_exc()
            return None


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("words", nargs="*", default=[], help="only jobs or families with one")
    choice.add_argument("--write", action="store_true", help="put the tables in docs/speed.md")
    options, began = parser.parse_args(), time.perf_counter()

    def is_wanted(name: str) -> bool:
        return not options.words or any(word.lower() in name.lower() for word in options.words)

    compileall.compile_dir(Path(sclang.__file__).parent, quiet=1)  # as pip does on installing
    lines: list[str] = []
    costs: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        if is_wanted(targets.START_UP):
            costs[targets.START_UP] = apart(targets.start_up, Path(folder))
        for family, jobs in FAMILIES.items():
            heading = page.heading(family)
            for at, job in enumerate(jobs):
                if is_wanted(f"{family}: {job.name}"):
                    costs[job.name] = apart(_measure, family, at, Path(folder))
                    new, heading = [*heading, page.row(job, costs[job.name])], []
                    print(*new, sep="\n", flush=True)
                    lines += new
    summary = [*page.targets(targets.judge(costs)), "", page.machine(time.perf_counter() - began)]
    print(*summary, sep="\n")
    if options.write:
        page.write([*summary, *lines])
    return int(None in costs.values())


sys.exit(main())
