"""Where the interval of one series falls short. A pool does not repeat these notes."""

import numpy as np

from sclang.estimators.dependence import AUTOCORRELATED, autocorrelated
from sclang.estimators.estimate import Estimate
from sclang.routines.case_level.pairs import Pairs
from sclang.routines.findings import Notes

FEWEST = 8
FEW_OBSERVATIONS = (
    f"A condition has fewer than {FEWEST} observations. The interval takes the standard error as "
    "known, so it is somewhat too narrow."
)


def about_interval(pairs: Pairs, estimate: Estimate, normal: bool = False) -> list[Notes]:
    """`normal` is for an interval that makes no allowance for an estimated variance."""
    if estimate.ci_lower is None:
        return [()] * len(pairs.units)
    given = ~np.isnan(estimate.ci_lower).ravel()
    baseline, treatment = pairs.summaries
    few = given & normal & (np.minimum(baseline.count, treatment.count) < FEWEST)
    dependent = np.zeros_like(few)
    if not pairs.data.reported:
        seen = pairs.data.observed[pairs.rows]
        rows, owners = pairs.rows[seen], pairs.owners[seen]
        treated = pairs.data.treated[rows]
        means = np.where(treated, treatment.mean[owners], baseline.mean[owners])
        found = autocorrelated(pairs.data.outcomes[rows, 0] - means, owners, treated, terms=2)
        dependent[: len(found)] = found
    return [
        (FEW_OBSERVATIONS,) * short + (AUTOCORRELATED,) * alike
        for short, alike in zip(few.tolist(), (given & dependent).tolist(), strict=True)
    ]
