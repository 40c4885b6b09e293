"""The speed and memory that sclang aims for, judged from the costs of the jobs."""

import subprocess
import sys
from collections.abc import Callable
from math import nan
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks import groups, reliability, simulation, single_case, synthesis
from benchmarks.job import Cost, Job
from benchmarks.measuring import command, saved

LEAD = 2  # over every peer
LINEAR = 15  # Ten times the size may cost this many times as much, since sorting and caches add.
START_UP = "start-up"
BARE_IMPORTS = "import scipy.special, lark, pydantic.main"


class StartUp(NamedTuple):
    ratio: float
    numpy_modules: int


class Verdict(NamedTuple):
    measure: str
    relation: str
    goal: float
    found: float

    @property
    def is_met(self) -> bool:
        return self.found >= self.goal if self.relation == "≥" else self.found <= self.goal


def start_up(folder: Path) -> StartUp:
    """The two commands take turns, so that a change in the machine's load falls on both."""
    spec, data = folder / "job.sc", saved(single_case.laski(), folder, single_case.laski)
    spec.write_text(single_case.LASKI.spec)
    run = "-m", "sclang", "run", str(spec), "--data", f"s={data}"
    ratio = median(command(*run)[0] / command("-c", BARE_IMPORTS)[0] for _ in range(15))
    check = [sys.executable, "-X", "importtime", "-m", "sclang", "check", spec, "--no-data"]
    imported = subprocess.run(check, check=True, capture_output=True, text=True).stderr
    return StartUp(ratio, imported.count(" numpy"))


def _growth(costs: list[Cost]) -> float:
    middle, large = costs[-2:]
    return max(large.api / middle.api, large.megabytes / middle.megabytes)


def _whole_ratio(costs: list[Cost]) -> float:
    return costs[2].peer / costs[2].command


# What is measured, its goal, the job, and the figure from that job's costs.
TARGETS: list[tuple[str, str, float, Job | str, Callable[[Any], float]]] = [
    (f"A whole run of one study / `{BARE_IMPORTS}`", "≤", 1.3, START_UP, lambda own: own.ratio),
    ("NumPy modules that `check --no-data` imports", "≤", 0, START_UP, lambda o: o.numpy_modules),
    ("`lme` / API, the Laski study", "≥", 4, single_case.LASKI, lambda own: own[0].ratio),
    ("Peak MB, 200 cases by 50 sessions", "≤", 200, single_case.MANY, lambda o: o[1].megabytes),
    ("Growth from 200 to 2,000 cases", "≤", LINEAR, single_case.MANY, _growth),
    (
        *("Four indices on 1,000 series, in `lme` fits of the Laski study", "≤", 5),
        *(single_case.INDICES, lambda own: own[-1].api),
    ),
    ("metafor / API, 1,000 effects", "≥", 20, synthesis.POOL, lambda own: own[1].ratio),
    ("Growth from 10,000 to 100,000 effects", "≤", LINEAR, synthesis.POOL, _growth),
    ("`lme` / command, 100,000 MB1 replicates", "≥", 150, simulation.MB1, _whole_ratio),
    ("`lme` / command, 50,000 MB2 replicates", "≥", 150, simulation.MB2, _whole_ratio),
    ("The further aim for MB1", "≥", 300, simulation.MB1, _whole_ratio),
    ("The further aim for MB2", "≥", 300, simulation.MB2, _whole_ratio),
    (
        *("Peak memory, 200,000 / 100,000 replicates", "≤", 1.1),
        *(simulation.MB1, lambda own: own[3].megabytes / own[2].megabytes),
    ),
    (
        *("10,000 simulated interval sessions, in `lme` fits of the Laski study", "≤", 10),
        *(simulation.STREAMS, lambda own: own[1].api),
    ),
    ("`lmer` / API, 6,390 ratings", "≥", LEAD, reliability.RATINGS, lambda own: own[0].ratio),
    (
        *("Growth of nearest matching from 10,000 to 100,000 rows", "≤", LINEAR),
        *(groups.job("nearest matching"), _growth),
    ),
]


def judge(costs: dict[str, Any]) -> list[Verdict]:
    """`costs` has the jobs that were tried, with None for a failure, which misses its targets."""
    verdicts = []
    laski = costs.get(single_case.LASKI.name)
    for measure, relation, goal, job, figure in TARGETS:
        name = job if isinstance(job, str) else job.name
        in_fits = "`lme` fits" in measure
        if name in costs and (not in_fits or single_case.LASKI.name in costs):
            unit = (laski[0].peer if laski else nan) if in_fits else 1
            found = figure(costs[name]) / unit if costs[name] else nan
            verdicts.append(Verdict(measure, relation, goal, found))
    in_groups = {job.name for job in groups.JOBS}
    others = costs.keys() - in_groups - {START_UP}
    for family, names in ("Group designs", in_groups & costs.keys()), ("Other jobs", others):
        ratios = [c.ratio for name in names for c in costs[name] or () if c.ratio is not None]
        if ratios:
            measure = f"{family}: ratios to R under {LEAD} (in bold below), of {len(ratios)}"
            verdicts.append(Verdict(measure, "≤", 0, sum(not own >= LEAD for own in ratios)))
    return verdicts
