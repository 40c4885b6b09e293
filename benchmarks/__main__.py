"""Prints the table: each job through the API and the command line, its memory, and its R peer."""

import compileall
import csv
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import sclang
from benchmarks import groups, readers, reliability, simulation, single_case, synthesis
from benchmarks.job import Columns, Job

FAMILIES = single_case, synthesis, simulation, reliability, groups, readers
JOBS = [job for family in FAMILIES for job in family.JOBS]
BARE_IMPORTS = "import scipy.special, lark, pydantic.main"
# A process starts with its parent's peak memory, so commands are started from a small one.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def cpu_seconds() -> float:
    """SPSS and Stata files are read in a child process."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def warm_seconds(job: Job, data: Columns | Path | None) -> float:
    program = sclang.compile(job.spec)
    times: list[float] = []
    while len(times) < 2 or (sum(times) < 1 and len(times) < 300):
        began = cpu_seconds()
        program.run(data and {"s": data})
        times.append(cpu_seconds() - began)
    return statistics.median(times[1:])


def command(*words: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    runs: list[list[float]] = []
    while not runs or (sum(seconds for seconds, _ in runs) < 2 and len(runs) < 9):
        launched = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, *words]
        runs.append(list(map(float, subprocess.check_output(launched).split())))
    return statistics.median(seconds for seconds, _ in runs), runs[0][1]


def peer_seconds(job: Job, data: Columns, folder: Path) -> float:
    (folder / "peer.R").write_text(f"{job.peer}\n")
    script = Path(__file__).with_name("peer.R")
    words = ["Rscript", script, saved(data, folder / "peer.csv"), folder / "peer.R"]
    return job.peer_runs * float(subprocess.check_output(words))


def saved(data: Columns, path: Path) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(data), *zip(*data.values(), strict=True)])
    return path


def measure(job: Job, folder: Path) -> str:
    data = job.data() if job.data else None
    (folder / "job.sc").write_text(job.spec)
    words = ["-m", "sclang", "run", str(folder / "job.sc")]
    if data:
        file = (job.convert or Path)(saved(data, folder / "data.csv"))
        words += ["--data", f"s={file}"]
        if job.convert:
            data, job = file, job._replace(peer=job.peer and f'file <- "{file}"; {job.peer}')
    warm, (whole, megabytes) = warm_seconds(job, data), command(*words)
    cells = [job.name, f"{1e3 * warm:,.1f}", f"{1e3 * whole:,.0f}", f"{megabytes:.0f}", "", "", ""]
    if job.peer:
        theirs = peer_seconds(job, job.peer_data() if job.peer_data else data or {}, folder)
        ratio = theirs / (whole if job.whole_command else warm)
        met = "" if ratio >= job.target else ", missed"
        cells[4:] = f"{1e3 * theirs:,.1f}", f"{ratio:,.1f}", f"{job.target:g}{met}"
    return f"| {' | '.join(cells)} |"


def main(words: list[str]) -> None:
    compileall.compile_dir(Path(sclang.__file__).parent, quiet=1)  # as pip does on installing
    print(f"`python -c '{BARE_IMPORTS}'`: {1e3 * command('-c', BARE_IMPORTS)[0]:.0f} ms\n")
    print("| Job | API, ms | Command, ms | Peak MB | R, ms | Ratio | Target |")
    print("|---|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for job in JOBS:
            if not words or any(word in job.name for word in words):
                print(measure(job, Path(folder)), flush=True)


main(sys.argv[1:])
