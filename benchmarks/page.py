"""The tables as Markdown, and their place in docs/speed.md."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable
from importlib.metadata import version
from math import isnan
from pathlib import Path

from benchmarks.job import Cost, Job
from benchmarks.targets import LEAD, Verdict

PAGE = Path(__file__).resolve().parents[1] / "docs" / "speed.md"
START, END = "<!-- python -m benchmarks --write -->", "<!-- end of the tables -->"
R_VERSIONS = """
names <- c("base", "nlme", "lme4", "metafor", "clubSandwich", "sandwich", "AER", "MatchIt",
  "data.table", "readxl", "haven")
found <- installed.packages()[, "Version"][names]
cat(paste(sub("base", "R", names), found), sep = ", ")
"""


def heading(family: str) -> list[str]:
    columns = "Job", "Sizes", "API, ms", "Command, s", "Peak MB", "R / API"
    return ["", f"## {family}", "", _line(*columns), "|---|--:|--:|--:|--:|--:|"]


def row(job: Job, costs: list[Cost] | None) -> str:
    sizes = _series(f"{size:,}" for size in job.sizes)
    if costs is None:
        return _line(job.name, sizes, "**failed**", "", "", "")
    whole = costs if job.command else []
    return _line(
        job.name,
        sizes,
        _series(_number(1e3 * cost.api) for cost in costs),
        _series(f"{cost.command:.{1 if cost.command >= 1 else 2}f}" for cost in whole),
        _series(_number(cost.megabytes) for cost in whole),
        _series(_ratio(cost.ratio) for cost in costs) if job.peer else "",
    )


def targets(verdicts: list[Verdict]) -> list[str]:
    lines = ["", "## Targets", "", _line("Measure", "Target", "Found", ""), "|---|--:|--:|---|"]
    for own in verdicts:
        found = f"{own.found:,.3g}" if own.found < 100 else _number(own.found)
        goal = f"{own.relation} {own.goal:g}"
        lines.append(_line(own.measure, goal, found, "met" if own.is_met else "**missed**"))
    return lines


def machine(seconds: float) -> str:
    cpus = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = [f"Python {platform.python_version()}"]
    versions += [f"{name} {version(name)}" for name in ("NumPy", "SciPy")]
    if shutil.which("Rscript"):
        versions.append(subprocess.check_output(["Rscript", "-"], input=R_VERSIONS, text=True))
    return (
        f"Measured in {seconds / 60:.1f} minutes on one core of "
        f"{named[1] if named else platform.machine()} ({platform.system()}, {memory:.0f} GB), "
        f"with {', '.join(versions)}."
    )


def write(lines: list[str]) -> None:
    before, rest = PAGE.read_text(encoding="utf-8").split(START)
    _, after = rest.split(END)
    PAGE.write_text("\n".join([before + START, *lines, "", END + after]), encoding="utf-8")


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _series(cells: Iterable[str]) -> str:
    return " / ".join(cells)


def _number(value: float) -> str:
    if isnan(value):
        return "failed"
    return f"{value:,.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f}"


def _ratio(ratio: float | None) -> str:
    if ratio is None:
        return "-"
    return _number(ratio) if ratio >= LEAD else f"**{_number(ratio)}**"
