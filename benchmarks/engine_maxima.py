"""How often the REML search misses a maximum that random starts find, in small simulated studies.

OPENBLAS_NUM_THREADS=1 python benchmarks/engine_maxima.py
"""

import numpy as np
from engine import SCENARIOS, Scenario, simulate

from sclang.estimators.between_case.matrices import mixed_model
from sclang.estimators.mixed.algebra import quietly, triangle
from sclang.estimators.mixed.design import Design
from sclang.estimators.mixed.deviance import Deviance
from sclang.estimators.mixed.maximum import maximise
from sclang.estimators.mixed.newton import minimise
from sclang.estimators.mixed.screening import screen

MODELS = {name: SCENARIOS[name] for name in ("MB1", "MB2", "MB4", "MB5")}
MODELS |= {"clusters": Scenario(clusters=3), "by phase": Scenario(by_phase=True)}
SIZES = (3, 8), (4, 12), (6, 16)
STUDIES, STARTS = 1000, 30


@quietly
def shortfalls(scenario, generator):
    """The best log likelihood from random starts, less the engine's; NaN if it confirmed none."""
    autocorrelation = generator.uniform(-0.4, 0.9, STUDIES)
    panel, model, outcomes = simulate(scenario, generator, autocorrelation, (0, 0.25, 0.5, 1, 2))
    design = Design(mixed_model(panel, model, None))
    screened = screen(design, outcomes, slice(None))
    deviance = Deviance.of(design, design.columns, screened.residuals, None)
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
        sized = [scenario._replace(cases=factor * m, sessions=n, batch=STUDIES) for m, n in SIZES]
        gaps = np.concatenate([shortfalls(each, generator) for each in sized])
        counts = f"{len(gaps):8}{np.isnan(gaps).sum():13}{(gaps > 1e-3).sum():8}"
        print(f"{name:10}{counts}{np.nanmax(gaps):9.3f}", flush=True)


if __name__ == "__main__":
    main()
