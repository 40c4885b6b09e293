"""Three-level REML with cluster-robust errors."""

from functools import partial

import numpy as np

from benchmarks.job import Columns, Job

SPEC = """synthesis s {
  data { study = study; case = case; estimate = estimate; variance = variance }
  estimate overall = pool()
}"""
METAFOR = """fit <- metafor::rma.mv(estimate, variance,
        random = ~ 1 | study / case, data = d, sparse = TRUE)
    clubSandwich::coef_test(fit, vcov = "CR2")"""


def effects(count: int) -> Columns:
    """Simulated, with about five effects to a study."""
    rng = np.random.default_rng(11)
    study, variance = np.sort(rng.integers(count // 5, size=count)), rng.uniform(0.02, 0.4, count)
    true = rng.normal(-1, 0.5, count)[study] + rng.normal(0, 0.4, count)
    estimate = rng.normal(true, np.sqrt(variance))
    return {"study": study, "case": np.arange(count), "estimate": estimate, "variance": variance}


JOBS = [
    Job("pool, 100 effects", SPEC, partial(effects, 100), METAFOR),
    Job("pool, 1,000 effects", SPEC, partial(effects, 1000), METAFOR, target=20),
    Job("pool, 10,000 effects", SPEC, partial(effects, 10_000)),
    Job("pool, 100,000 effects", SPEC, partial(effects, 100_000)),
]
