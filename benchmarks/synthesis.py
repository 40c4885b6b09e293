"""Three-level REML with cluster-robust errors."""

import numpy as np

from benchmarks.job import SEED, Columns, Job

SPEC = """synthesis s {
  data { study = study; case = case; estimate = estimate; variance = variance }
  estimate overall = pool()
}"""
METAFOR = """fit <- metafor::rma.mv(estimate, variance,
        random = ~ 1 | study / case, data = d, sparse = TRUE)
    clubSandwich::coef_test(fit, vcov = "CR2")"""


def effects(count: int) -> Columns:
    """Simulated, with about five effects to a study."""
    rng = np.random.default_rng(SEED)
    study, variance = np.sort(rng.integers(count // 5, size=count)), rng.uniform(0.02, 0.4, count)
    true = rng.normal(-1, 0.5, count)[study] + rng.normal(0, 0.4, count)
    estimate = rng.normal(true, np.sqrt(variance))
    return {"study": study, "case": np.arange(count), "estimate": estimate, "variance": variance}


POOL = Job(
    *("three-level REML with CR2; effects", 100, SPEC, effects, METAFOR),
    peer_limit=1000,
    scales=(1, 10, 100, 1000),
)
JOBS = [
    POOL,
    Job("leave one study out; effects", 15, SPEC.replace("()", "(leave_one_out = true)"), effects),
]
