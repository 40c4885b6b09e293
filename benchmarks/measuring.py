"""What a job costs through the API, at the command line and in R."""

import csv
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from statistics import median

from benchmarks.editor import Editor
from benchmarks.job import Columns, Cost, Job, Work

MOST_SECONDS = 90  # for a command or for R; a whole job has twice that
# A process starts with its parent's peak memory, so commands are started from a small one.
LAUNCHER = f"""
import os, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, ({MOST_SECONDS}, {MOST_SECONDS}))
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(status != 0)
"""
PYTHON = [sys.executable, "-S", "-c", LAUNCHER, sys.executable]
ENOUGH_SECONDS = 0.2


def measure(job: Job, folder: Path) -> list[Cost]:
    costs, files = [], []
    for size in job.sizes:
        spec = folder / "job.sc"
        spec.write_text(job.spec(size) if callable(job.spec) else job.spec)
        if job.request:
            costs.append(_served(job.request, spec))
            continue
        words = (job.command or "").split()
        tables = {}
        if job.data:
            tables["s"] = data = job.data(size)
            file = saved(data, folder, job.data, size)
            if job.convert:
                tables["s"] = file = job.convert(file)
            words += ["--data", f"s={file}"]
            files += [file] * (size <= job.peer_limit)
        work = job.api(spec, tables)
        if not costs:
            work()  # The imports and caches are then warm for every size.
        words = [*(word.format(folder=folder) for word in words), str(spec)]
        whole = command("-m", "sclang", *words) if job.command else ()
        costs.append(Cost(_typical(work), *whole))
    if job.peer_data:
        theirs = _peer(job, [saved(job.peer_data(), folder, job.peer_data)]) * len(costs)
    else:
        theirs = _peer(job, files) if job.peer else []
    for at, seconds in enumerate(theirs):
        costs[at] = costs[at]._replace(peer=seconds * job.peer_runs(job.sizes[at]))
    return costs


def command(*words: str) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one run of Python."""
    run = subprocess.run([*PYTHON, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return _used(run.returncode, run.stderr)


def saved(data: Columns, folder: Path, *source: object) -> Path:
    """Jobs with the same `source` share a file."""
    path = folder / f"{sha256(repr(source).encode()).hexdigest()[:12]}.csv"
    if not path.exists():
        with path.with_suffix(".part").open("w", newline="", encoding="utf-8") as file:
            rows = zip(*(column.tolist() for column in data.values()), strict=True)
            csv.writer(file).writerows([list(data), *rows])
        Path(file.name).rename(path)
    return path


def _used(status: int, errors: bytes) -> tuple[float, float]:
    if status:
        raise RuntimeError(errors.decode()[-2000:])
    seconds, megabytes = map(float, errors.split()[-2:])
    return seconds, megabytes


def _cpu_seconds() -> float:
    """SPSS and Stata files are read in a child process."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _typical(work: Work, clock: Callable[[], float] = _cpu_seconds) -> float:
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < 100:
        began = clock()
        work()
        times.append(clock() - began)
    return median(times)


def _served(request: str, spec: Path) -> Cost:
    editor = Editor([*PYTHON, "-m", "sclang", "lsp"], spec)
    work = getattr(editor, request)
    work()
    return Cost(_typical(work, time.perf_counter), *_used(*editor.close()))


def _peer(job: Job, files: list[Path]) -> list[float]:
    """If R fails, our own figures still stand."""
    words = ["Rscript", Path(__file__).with_name("peer.R"), *files]
    try:
        printed = subprocess.check_output(
            words, input=f"{job.peer}\n", text=True, timeout=MOST_SECONDS
        )
    except (OSError, subprocess.SubprocessError) as problem:
        print(f"{job.name}: {problem}", file=sys.stderr)
        return [float("nan")] * len(files)
    return list(map(float, printed.split()))
