"""The REML engine beside nlme::lme, on one core and the same simulated data.

    OPENBLAS_NUM_THREADS=1 python benchmarks/engine.py [NAME ...]

sclang is timed for the fit, the information, g and its interval. On a single data set it is also
timed for the fit with independent errors, the variance components, the empirical Bayes estimates
and, where it applies, the HPS moment estimate. lme is timed for its fit alone. NAME:SIZE sets
the size of the batch. `laski` is the published study, and needs ../shared.
"""

import csv
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sclang.estimators.between_case import likelihood
from sclang.estimators.between_case.effect_size import corrected_smd
from sclang.estimators.between_case.moments import is_hps_model, moment_ratio
from sclang.estimators.between_case.terms import HierarchicalModel, Term, observed_exposure
from sclang.estimators.panel import Panel

LASKI = Path(__file__).resolve().parents[2] / "shared/data/single_case/laski.csv"
TERMS = {
    "1": Term(),
    "treatment": Term(treatment=1),
    "trend": Term(trend=1),
    "treatment_trend": Term(treatment_trend=1),
}
TRENDS = "1 + treatment + trend + treatment_trend"
VARIANCES = {"1": 0.6, "treatment": 0.3, "trend": 0.06, "treatment_trend": 0.06}
ERROR_VARIANCE, AUTOCORRELATION = 0.4, 0.3


class Scenario(NamedTuple):
    fixed: str = "1 + treatment"
    random: str = "1"
    cases: int = 6
    sessions: int = 16
    batch: int = 4000
    clusters: int = 1
    missing: float = 0.0
    reversal: bool = False
    by_phase: bool = False
    peer_fits: int = 100


SCENARIOS = {
    "MB1": Scenario(),
    "MB2": Scenario(random="1 + treatment"),
    "MB4": Scenario(TRENDS, "1 + trend"),
    "gaps": Scenario(missing=0.15),
    "clusters": Scenario(cases=12, clusters=4),
    "reversal": Scenario(random="1 + treatment", reversal=True),
    "MB5": Scenario(TRENDS, "1 + trend + treatment_trend", batch=500, peer_fits=40),
    "one": Scenario(cases=8, batch=1),
    "laski": Scenario(cases=8, batch=1, peer_fits=200),
    "200x50": Scenario(TRENDS, "1 + trend", cases=200, sessions=50, batch=1, peer_fits=2),
    "200x50-in-4": Scenario(cases=200, sessions=50, batch=1, clusters=4, peer_fits=2),
    "6x600": Scenario(sessions=600, batch=1, peer_fits=0),
}


def simulate(scenario, generator, autocorrelation=AUTOCORRELATION, scales=(1,)):
    """A panel, a model, and outcomes drawn from that model.

    Each data set has each random effect's SD multiplied by one of `scales`.
    """
    cases, sessions = scenario.cases, scenario.sessions
    case, occasion = np.divmod(np.arange(cases * sessions), sessions)
    starts = np.linspace(0.2 * sessions, 0.82 * sessions, cases).round()
    treated = occasion * 4 // sessions % 2 == 1 if scenario.reversal else occasion >= starts[case]
    observed = generator.random(len(case)) >= scenario.missing
    cluster = case * scenario.clusters // cases
    panel = Panel(cluster, case, case, occasion + 1.0, treated, observed)
    fixed, varying = (tuple(map(TERMS.get, text.split(" + "))) for text in scenario[:2])
    random = (("cluster", (Term(),)),) * (scenario.clusters > 1) + (("case", varying),)
    size = max(scenario.batch, scenario.peer_fits)
    errors = generator.normal(0, ERROR_VARIANCE**0.5, (cases, sessions, size))
    for session in range(1, sessions):
        errors[:, session] *= np.sqrt(1 - autocorrelation**2)
        errors[:, session] += autocorrelation * errors[:, session - 1]
    outcomes = (errors.reshape(-1, size) + treated[:, None])[observed]
    exposure = observed_exposure(panel, 0.75 * sessions)
    for level, terms in random:
        units = panel.units(level)[observed]
        for name in (name for name, term in TERMS.items() if term in terms):
            effects = generator.normal(0, VARIANCES[name] ** 0.5, (units.max() + 1, size))
            effects *= generator.choice(scales, size)
            outcomes += exposure.matrix([TERMS[name]]) * effects[units]
    return panel, HierarchicalModel(fixed, random, "ar1", scenario.by_phase), outcomes


def read_laski(copies):
    with LASKI.open(newline="") as file:
        case, outcome, session, phase = np.array(list(csv.reader(file))[1:]).T
    case = np.unique(case, return_inverse=True)[1]
    panel = Panel(0 * case, case, case, session.astype(float), phase != "baseline", case >= 0)
    return panel, outcome.astype(float)[:, None].repeat(copies, axis=1)


def analyse(scenario, panel, model, outcomes):
    start, end = 0.5 * scenario.sessions, 0.75 * scenario.sessions
    alone = scenario.batch == 1
    if alone:
        twins = outcomes.repeat(2, axis=1)
        fit = likelihood.fit_hierarchical(panel, model, twins, np.array([False, True]))
    else:
        fit = likelihood.fit_hierarchical(panel, model, outcomes)
    corrected_smd(likelihood.smd_ratio(fit, start, end, "expected"), "symmetric", 0.95)
    if alone:
        likelihood.variance_components(fit, end, "expected")
        likelihood.empirical_bayes(fit, end)
    if alone and is_hps_model(model):
        moments = moment_ratio(panel, model, outcomes, start, end, scenario.reversal)
        corrected_smd(moments.ratio, "symmetric", 0.95)
    return fit.failed.sum()


def time_engine(scenario, panel, model, outcomes):
    """CPU seconds per data set, peak megabytes of arrays, and the number of failed fits."""
    batches = np.split(outcomes, outcomes.shape[1] // scenario.batch, axis=1)
    tracemalloc.start()
    analyse(scenario, panel, model, batches[0])
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    seconds = []
    for _ in range(3):
        began = time.process_time()
        failed = sum(analyse(scenario, panel, model, batch) for batch in batches)
        seconds.append((time.process_time() - began) / outcomes.shape[1])
    return np.median(seconds), peak, failed


def time_lme(scenario, panel, outcomes):
    """CPU seconds per data set."""
    if not scenario.peer_fits:
        return np.nan
    exposure = observed_exposure(panel, 0.75 * scenario.sessions)
    layout = np.column_stack([panel.cluster, panel.case, panel.time])[panel.observed]
    layout = np.hstack([layout, exposure.matrix(list(TERMS.values())[1:])])
    rows = [
        np.column_stack([layout, outcomes[:, index], np.full(len(layout), index)])
        for index in range(scenario.peer_fits)
    ]
    header = ",".join(["cluster", "case", "time", *list(TERMS)[1:], "outcome", "replicate"])
    groups = "cluster/case" if scenario.clusters > 1 else "case"
    formulas = [
        f"outcome ~ {scenario.fixed}",
        f"~ {scenario.random} | {groups}",
        f"~ time | {groups}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "data.csv"
        np.savetxt(table, np.vstack(rows), delimiter=",", header=header, comments="")
        command = ["Rscript", Path(__file__).with_suffix(".R"), table, *formulas]
        return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def main(names):
    print(f"{'scenario':12}{'sclang ms':>11}{'lme ms':>10}{'ratio':>8}{'peak MB':>9}{'failed':>8}")
    for name in names:
        key, _, size = name.partition(":")
        scenario = SCENARIOS[key]._replace(batch=int(size or SCENARIOS[key].batch))
        panel, model, outcomes = simulate(scenario, np.random.default_rng(1))
        if key == "laski":
            panel, outcomes = read_laski(scenario.peer_fits)
        ours, peak, failed = time_engine(scenario, panel, model, outcomes)
        theirs = time_lme(scenario, panel, outcomes)
        times = f"{ours * 1e3:11.3f}{theirs * 1e3:10.1f}{theirs / ours:8.0f}"
        print(f"{name:12}{times}{peak:9.0f}{failed:8}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [name for name in SCENARIOS if name != "laski" or LASKI.exists()])
