"""Whole simulations, beside `lme` fitting as many data sets."""

from functools import partial

import numpy as np

from benchmarks.groups import GROUPS, people
from benchmarks.job import SEED, Columns, Job
from benchmarks.single_case import NORMAL, TRENDS, lme, simulated

PEER_SETS = 60
SIX = "cases = 6; sessions = 16"
VARYING = NORMAL + "; var(treatment) = 0.3"
CLUSTERED = (
    "model M { fixed level + treatment; random level by cluster; random level by case; errors ar1 }"
)
TRIAL = f"""study s {{
  design randomized; data {{ group = t; outcome = y; pretest = x }}; {GROUPS}
  power p = simulate(average_effect(), replicates = COUNT)
}}"""
INTERVALS = """study s {
  design reversal
  schedule { cases = 1; phases = [5, 5, 5, 5] }
  recording partial_interval(active = 15 s, rest = 5 s, intervals = 60, scale = proportion)
  population {
    duration(baseline) = gamma(shape = 2, mean = 6 s)
    interim(baseline) = gamma(shape = 3, mean = 12 s)
    duration(treatment) = gamma(shape = 2, mean = 20 s)
    interim(treatment) = gamma(shape = 3, mean = 30 s)
  }
  power p = simulate(log_response_ratio(), replicates = COUNT)
}"""


def _data_sets(schedule: str, population: str, design: str) -> Columns:
    sets = [
        simulated(schedule, population, design=design, seed=SEED + at) for at in range(PEER_SETS)
    ]
    numbers = np.arange(PEER_SETS).repeat([len(own["time"]) for own in sets])
    return {name: np.concatenate([own[name] for own in sets]) for name in sets[0]} | {
        "replicate": numbers
    }


def _job(name: str, model: str, usual: int, schedule: str, population: str, peer: str) -> Job:
    design = "reversal" if model == "TR2" else "multiple_baseline"
    spec = f"""{CLUSTERED * (model == "M")}
    study s {{
      design {design}; schedule {{ {schedule} }}; population {{ {population} }}
      power p = simulate(bc_smd({model}), replicates = COUNT, seed = {SEED})
    }}"""
    return Job(
        *(f"{name}; replicates", usual, partial(_counted, spec, 1), None, peer),
        peer_runs=lambda replicates: replicates,
        peer_data=partial(_data_sets, schedule, population, design),
        command="run --workers 1",
    )


def _counted(spec: str, each: int, size: int) -> str:
    return spec.replace("COUNT", str(size // each))


MB1 = _job("MB1", "MB1", 1000, SIX, NORMAL, lme())._replace(scales=(1, 10, 100, 200))
MB2 = _job("MB2", "MB2", 500, SIX, VARYING, lme(random="1 + treated"))
STREAMS = Job("partial-interval recording; sessions", 1000, partial(_counted, INTERVALS, 20))
JOBS = [
    MB1,
    MB2,
    _job("MB4", "MB4", 100, SIX, NORMAL + "; var(trend) = 0.06", lme(TRENDS, "1 + time")),
    _job("MB1 with 15% missing", "MB1", 100, SIX + "; missing = 15%", NORMAL, lme()),
    _job(
        *("12 cases in 4 clusters", "M", 100, "cases = 12; clusters = 4; sessions = 16"),
        *(NORMAL + "; var(level, by = cluster) = 0.3", lme(groups="cluster / case")),
    ),
    _job("TR2 in a reversal", "TR2", 100, SIX, VARYING, lme(random="1 + treated")),
    STREAMS,
    Job(
        "ANCOVA on 200 people; replicates",
        100,
        partial(_counted, TRIAL, 1),
        lambda _: people(200),
    ),
]
