"""Whole simulations, beside `lme` fitting as many data sets."""

from functools import partial

import numpy as np

from benchmarks.job import Columns, Job
from benchmarks.single_case import NORMAL, TRENDS, laski, lme, simulated

PEER_SETS = 100
TARGET = 150
SIX = "cases = 6; sessions = 16"
VARYING = NORMAL + "; var(treatment) = 0.3"
CLUSTERED = (
    "model M { fixed level + treatment; random level by cluster; random level by case; errors ar1 }"
)
STREAMS = """study s {
  design reversal
  schedule { cases = 1; phases = [5, 5, 5, 5] }
  recording partial_interval(active = 15 s, rest = 5 s, intervals = 60, scale = proportion)
  population {
    duration(baseline) = gamma(shape = 2, mean = 6 s)
    interim(baseline) = gamma(shape = 3, mean = 12 s)
    duration(treatment) = gamma(shape = 2, mean = 20 s)
    interim(treatment) = gamma(shape = 3, mean = 30 s)
  }
  power p = simulate(log_response_ratio(), replicates = 500)
}"""


def _data_sets(schedule: str, population: str, design: str) -> Columns:
    sets = [simulated(schedule, population, design=design, seed=seed) for seed in range(PEER_SETS)]
    numbers = np.arange(PEER_SETS).repeat([len(own["time"]) for own in sets])
    return {name: np.concatenate([own[name] for own in sets]) for name in sets[0]} | {
        "replicate": numbers
    }


def _job(
    name: str,
    model: str,
    replicates: int,
    schedule: str,
    population: str,
    peer: str,
) -> Job:
    design = "reversal" if model == "TR2" else "multiple_baseline"
    spec = f"""{CLUSTERED * (model == "M")}
    study s {{
      design {design}; schedule {{ {schedule} }}; population {{ {population} }}
      power p = simulate(bc_smd({model}), replicates = {replicates})
    }}"""
    data = partial(_data_sets, schedule, population, design)
    return Job(
        f"simulate {name}, {replicates:,} replicates",
        spec,
        None,
        peer,
        TARGET,
        replicates,
        data,
        True,
    )


JOBS = [
    _job("MB1", "MB1", 100_000, SIX, NORMAL, lme()),
    _job("MB2", "MB2", 50_000, SIX, VARYING, lme(random="1 + treated")),
    _job("MB4", "MB4", 20_000, SIX, NORMAL + "; var(trend) = 0.06", lme(TRENDS, "1 + time")),
    _job("MB1 with 15% missing", "MB1", 50_000, SIX + "; missing = 15%", NORMAL, lme()),
    _job(
        "12 cases in 4 clusters",
        "M",
        50_000,
        "cases = 12; clusters = 4; sessions = 16",
        NORMAL + "; var(level, by = cluster) = 0.3",
        lme(groups="cluster / case"),
    ),
    _job("TR2 in a reversal", "TR2", 50_000, SIX, VARYING, lme(random="1 + treated")),
    Job(
        "simulate 10,000 interval sessions; R is 10 Laski fits", STREAMS, None, lme(), 1, 10, laski
    ),
]
