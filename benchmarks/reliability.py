"""Crossed REML against lme4, and the coverage of the interval, on simulated classroom ratings.

python benchmarks/reliability.py speed [SCALE]
python benchmarks/reliability.py coverage [REPLICATES]
"""

import resource
import subprocess
import sys
import tempfile
import time
from itertools import product

import numpy as np

from sclang.estimators.reliability.cells import Cells
from sclang.estimators.reliability.components import Claim, given_variances
from sclang.estimators.reliability.confounding import observe
from sclang.estimators.reliability.decision import reliability
from sclang.estimators.reliability.fit import fit_components
from sclang.estimators.reliability.plans import Plan
from sclang.estimators.reliability.terms import Design, Facet

CLASSROOMS = Design(
    Facet("class"), (Facet("rater"), Facet("day"), Facet("segment", ("class", "day")))
)
# Table 3 of Raudenbush et al. (2011).
VARIANCES = dict.fromkeys(CLASSROOMS.terms, 0.0) | {
    **{"class": 0.11, "rater": 0.29, "day": 0.08},
    **{"class:rater": 0.11, "class:day": 0.13, "segment": 0.39},
}
MODEL = ["class", "rater", "day", "class:rater", "class:day"]
STEADY = [Claim({term: 1}, "==") for term in ("rater:day", "class:rater:day", "rater:segment")]
LMER = """
suppressMessages(library(lme4)); d <- read.csv("{path}"); d[1:3] <- lapply(d[1:3], factor)
f <- score ~ (1|class) + (1|rater) + (1|day) + (1|class:rater) + (1|class:day)
warm <- lmer(diameter ~ (1|plate) + (1|sample), Penicillin)
s <- replicate({runs}, sum(system.time(m <<- lmer(f, d))[1:2]))
peak <- gsub("[^0-9]", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))
cat(median(s), sprintf("%.6f", REMLcrit(m)), peak)
"""


def classrooms(scale=1):
    """6,390 ratings of 240 classes by 26 raters on 167 days, each count times `scale`."""
    random, rows = np.random.default_rng(0), []
    for room in range(240 * scale):
        raters = random.choice(26 * scale, 1 + (room % 10 < 7), replace=False)
        days = random.choice(167 * scale, 4 + (room % 16 < 7), replace=False)
        for visit, day in enumerate(days):
            rows += [(room, raters[visit % len(raters)], day, segment) for segment in range(6)]
    return dict(zip(CLASSROOMS.names, np.array(rows).T, strict=True))


def simulate(cells, variances, members):
    random = np.random.default_rng(1)
    return sum(
        random.normal(0, np.sqrt(variance), (cells.count(term), members))[cells.codes(term)]
        for term, variance in variances.items()
    )


def speed(scale=1):
    columns, runs, seconds = classrooms(scale), 7 if scale == 1 else 1, []
    outcome = simulate(Cells(CLASSROOMS, columns), VARIANCES, 1)
    for _ in range(runs):
        start = time.process_time()
        fit = fit_components(observe(Cells(CLASSROOMS, columns), MODEL), outcome)
        seconds.append(time.process_time() - start)
    ours, peak = np.median(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(outcome)} ratings")
    print(f"sclang {ours:.3f} s, {peak:.0f} MB, deviance {fit.deviance[0]:.4f}", flush=True)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        table, header = np.column_stack([*columns.values(), outcome]), ",".join([*columns, "score"])
        np.savetxt(file.name, table, "%.12g", ",", header=header, comments="")
        script = LMER.format(path=file.name, runs=runs)
        answer = subprocess.run(["Rscript", "-"], input=script, text=True, capture_output=True)
    theirs, deviance, peak = map(float, answer.stdout.split())
    print(f"lmer   {theirs:.3f} s, {peak / 1024:.0f} MB, deviance {deviance:.4f}")
    print(f"ratio  {theirs / ours:.1f}")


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
    {"speed": speed, "coverage": coverage}[sys.argv[1]](*map(int, sys.argv[2:]))
