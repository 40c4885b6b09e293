"""Pools of reported effects, and of effects that sclang computes from each study's sessions."""

from functools import partial
from math import log

import numpy as np

from benchmarks.coverage.measuring import Drawn, Simulated, Target
from benchmarks.coverage.single_case import AB, CASES, COUNTS, NAP, ar1, cases, halved, planned

REPORTED = "study = study; estimate = estimate; variance = variance"


def reported(studies, each, rng, effect):
    """SDs of 0.3 between studies and 0.2 between their cases, and standard errors of 0.1 to 0.4."""
    study = np.arange(studies).repeat(each)
    errors = rng.uniform(0.1, 0.4, len(study))
    true = effect + 0.3 * rng.normal(size=studies)[study]
    true += 0.2 * (each > 1) * rng.normal(size=len(study))
    columns = {"study": study, "estimate": rng.normal(true, errors), "variance": errors**2}
    return columns | {"kind": study % 2}


def table(data, studies, each, *targets):
    draw = partial(reported, studies, each)
    targets = [Target("pool()", 0), *targets]
    return Drawn(data, "", REPORTED, draw, targets, 1000, None, shifts=True, block="synthesis")


def review(studies, rng, effect):
    """Three cases in each study, with counts whose autocorrelation the case's error ignores."""
    parts = [halved((5, 10), 0.4, rng, effect) for _ in range(3 * studies)]
    case = np.arange(3 * studies).repeat(15)
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return columns | {"case": case, "study": case // 3}


def normal_review(studies, correlation, rng, effect):
    layout = cases([6] * 3 * studies, 15)
    outcome = effect * layout["phase"] + ar1(rng, correlation, 3 * studies, 15).ravel()
    return layout | {"study": layout["case"] // 3, "outcome": outcome}


STUDIES = f"study = study; {CASES}"
RATIO = [Target("pool(log_response_ratio())", log(0.5))]
INDICES = [Target("pool(within_case_smd())", 1), Target("pool(nap())", NAP, 0.5)]
INDICES += [Target("pool(nap(), weights = precision)", NAP, 0.5)]
SUBGROUPS = Target("pool(subgroups = kind)", None, quantity="moderator_f")
BETWEEN = [Target("pool(bc_smd(MB1))", 1), Target("pool(bc_smd(MB1), weights = equal)", 1)]
SETTINGS = [
    table("3 studies", 3, 1, Target("pool(knapp_hartung = false)", 0)),
    table("5 studies", 5, 1),
    table("10 studies", 10, 1, SUBGROUPS),
    table("3 studies of 3 cases", 3, 3),
    table("10 studies of 3 cases", 10, 3, SUBGROUPS),
    Drawn("Counts of 3 cases in 1 study", COUNTS, STUDIES, partial(review, 1), RATIO, 500, None),
    Drawn("Counts of 3 cases in 8 studies", COUNTS, STUDIES, partial(review, 8), RATIO, 500, None),
    Drawn(
        "Normal scores of 3 cases in 8 studies",
        *(AB, STUDIES, partial(normal_review, 8, 0), INDICES, 500, None),
    ),
    Drawn(
        "The same, autocorrelation 0.4",
        *(AB, STUDIES, partial(normal_review, 8, 0.4), INDICES[:2], 500, None),
    ),
    Simulated("5 studies of 4 cases", planned(4, 16), BETWEEN[:1], 2000, 5),
    Simulated("20 studies of 4 cases", planned(4, 16), BETWEEN, 2000, 20),
]
