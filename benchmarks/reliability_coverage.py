"""How often the interval for reliability covers the truth, on simulated ratings.

python -m benchmarks.reliability_coverage [REPLICATES]
"""

import sys
from itertools import product

import numpy as np

from benchmarks.reliability import CLASSROOMS, MODEL, VARIANCES, classrooms, simulate
from sclang.estimators.reliability.cells import Cells
from sclang.estimators.reliability.components import Claim, given_variances
from sclang.estimators.reliability.confounding import observe
from sclang.estimators.reliability.decision import reliability
from sclang.estimators.reliability.fit import fit_components
from sclang.estimators.reliability.plans import Plan
from sclang.estimators.reliability.terms import Design, Facet

STEADY = [Claim({term: 1}, "==") for term in ("rater:day", "class:rater:day", "rater:segment")]


def coverage(replicates=1000):
    def crossed(classes, raters, keep):
        rows = np.array(list(product(range(classes), range(raters))))
        rows = rows[np.random.default_rng(0).random(len(rows)) < keep]
        return Cells(
            Design(Facet("class"), (Facet("rater"),)), {"class": rows.T[0], "rater": rows.T[1]}
        )

    plain, two = {"class": 1, "rater": 0.5, "class:rater": 0.5}, Plan({"rater": 2})
    rooms = Cells(CLASSROOMS, classrooms())
    for label, cells, variances, plan in [
        ("classrooms", rooms, VARIANCES, Plan({"rater": 4, "day": 4, "segment": 6})),
        ("30 x 3", crossed(30, 3, 1), plain, two),
        ("30 x 3, no rater variance", crossed(30, 3, 1), plain | {"rater": 0}, two),
        ("10 x 4, 70% rated", crossed(10, 4, 0.7), plain, two),
        ("60 x 12, 25% rated, weak", crossed(60, 12, 0.25), plain | {"class": 0.1}, two),
    ]:
        truth = given_variances(cells.design, [([term], v) for term, v in variances.items()])
        model, claims = (MODEL, STEADY) if cells is rooms else (None, [])
        fit = fit_components(observe(cells, model), simulate(cells, variances, replicates))
        for relative in (False, True):
            true = reliability(truth, plan, relative=relative).value
            found = reliability(fit.components, plan, claims, relative)
            covered = np.mean((found.ci_lower <= true) & (true <= found.ci_upper))
            kind, failed = "relative" if relative else "absolute", np.isnan(found.ci_lower).sum()
            print(f"{label}, {kind}: {covered:.3f}, {failed} failed", flush=True)


if __name__ == "__main__":
    coverage(*map(int, sys.argv[1:]))
