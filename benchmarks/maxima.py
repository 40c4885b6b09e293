"""How often the REML search misses a maximum that random starts find, in small simulated studies.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.maxima
"""

from typing import NamedTuple

import numpy as np

from sclang.estimators.between_case.matrices import mixed_model
from sclang.estimators.between_case.terms import HierarchicalModel, Term, observed_exposure
from sclang.estimators.mixed.algebra import quietly, triangle
from sclang.estimators.mixed.design import Design
from sclang.estimators.mixed.deviance import Deviance
from sclang.estimators.mixed.maximum import maximise
from sclang.estimators.mixed.newton import minimise
from sclang.estimators.mixed.screening import screen
from sclang.estimators.panel import Panel

TERMS = {
    "1": Term(),
    "treatment": Term(treatment=1),
    "trend": Term(trend=1),
    "treatment_trend": Term(treatment_trend=1),
}
TRENDS = "1 + treatment + trend + treatment_trend"
VARIANCES = {"1": 0.6, "treatment": 0.3, "trend": 0.06, "treatment_trend": 0.06}
ERROR_VARIANCE = 0.4
SD_FACTORS = (0, 0.25, 0.5, 1, 2)
SIZES = (3, 8), (4, 12), (6, 16)
STUDIES, STARTS = 1000, 30


class Scenario(NamedTuple):
    fixed: str = "1 + treatment"
    random: str = "1"
    cases: int = 6
    sessions: int = 16
    clusters: int = 1
    by_phase: bool = False


MODELS = {
    "MB1": Scenario(),
    "MB2": Scenario(random="1 + treatment"),
    "MB4": Scenario(TRENDS, "1 + trend"),
    "MB5": Scenario(TRENDS, "1 + trend + treatment_trend"),
    "clusters": Scenario(clusters=3),
    "by phase": Scenario(by_phase=True),
}


def simulate(scenario, generator):
    """A panel, a model, and outcomes drawn from that model.

    Each data set has each random effect's SD multiplied by one of SD_FACTORS.
    """
    cases, sessions = scenario.cases, scenario.sessions
    case, occasion = np.divmod(np.arange(cases * sessions), sessions)
    starts = np.linspace(0.2 * sessions, 0.82 * sessions, cases).round()
    treated = occasion >= starts[case]
    observed = np.ones(len(case), bool)
    cluster = case * scenario.clusters // cases
    panel = Panel(cluster, case, case, occasion + 1.0, treated, observed)
    fixed, varying = (tuple(map(TERMS.get, text.split(" + "))) for text in scenario[:2])
    random = (("cluster", (Term(),)),) * (scenario.clusters > 1) + (("case", varying),)
    size, autocorrelation = STUDIES, generator.uniform(-0.4, 0.9, STUDIES)
    errors = generator.normal(0, ERROR_VARIANCE**0.5, (cases, sessions, size))
    for session in range(1, sessions):
        errors[:, session] *= np.sqrt(1 - autocorrelation**2)
        errors[:, session] += autocorrelation * errors[:, session - 1]
    outcomes = errors.reshape(-1, size) + treated[:, None]
    exposure = observed_exposure(panel, 0.75 * sessions)
    for level, terms in random:
        units = panel.units(level)
        for name in (name for name, term in TERMS.items() if term in terms):
            effects = generator.normal(0, VARIANCES[name] ** 0.5, (units.max() + 1, size))
            effects *= generator.choice(SD_FACTORS, size)
            outcomes += exposure.matrix([TERMS[name]]) * effects[units]
    return panel, HierarchicalModel(fixed, random, "ar1", scenario.by_phase), outcomes


@quietly
def shortfalls(scenario, generator):
    """The best log likelihood from random starts, less the engine's; NaN if it confirmed none."""
    panel, model, outcomes = simulate(scenario, generator)
    design = Design(mixed_model(panel, model, None))
    screened = screen(design, outcomes, slice(None))
    deviance = Deviance.of(design, design.columns, screened.residuals)
    size = design.errors.size + sum(len(triangle(stage.size)[0]) for stage in design.stages)
    lowest = np.full(STUDIES, np.inf)
    for _ in range(STARTS):
        start = generator.normal(size=(size, STUDIES)) * generator.choice([0.3, 1, 2], STUDIES)
        start[design.errors.size - 1] = generator.uniform(-1.5, 3, STUDIES)
        found = minimise(deviance, start, 2e-15 * design.rows / screened.within_share)
        lowest = np.fmin(lowest, found.value)
    maximum = maximise(design, screened)
    return np.where(maximum.confirmed, (maximum.deviance - lowest) / 2, np.nan)


def main():
    generator = np.random.default_rng(2)
    print(f"{'model':10}{'studies':>8}{'unconfirmed':>13}{'missed':>8}{'largest':>9}")
    for name, scenario in MODELS.items():
        factor = 2 if scenario.clusters > 1 else 1
        sized = [scenario._replace(cases=factor * m, sessions=n) for m, n in SIZES]
        gaps = np.concatenate([shortfalls(each, generator) for each in sized])
        counts = f"{len(gaps):8}{np.isnan(gaps).sum():13}{(gaps > 1e-3).sum():8}"
        print(f"{name:10}{counts}{np.nanmax(gaps):9.3f}", flush=True)


if __name__ == "__main__":
    main()
