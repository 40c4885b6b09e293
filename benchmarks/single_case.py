"""Effect sizes of single-case studies."""

import csv
from functools import partial
from pathlib import Path

import numpy as np

import sclang
from benchmarks.job import Columns, Job

LASKI = Path(__file__).resolve().parents[2] / "shared" / "data" / "single_case" / "laski.csv"
NORMAL = "treatment = 1; var(level) = 0.6; var(error) = 0.4; autocorrelation = 0.3"
COUNTS = """duration(baseline) = constant(0 s); interim(baseline) = exponential(mean = 60 s)
    interim(treatment) = exponential(mean = 120 s); var(interim) = 0.1"""
COUNTING = "recording event_count(session = 10 min, scale = count); improvement decrease"
TRENDS = "treated + time + since"


def study(results: str, described: str = "", roles: str = "") -> str:
    return f"""study s {{
      design multiple_baseline
      data {{ case = case; time = time; phase = phase; outcome = outcome; {roles} }}
      phases {{ baseline = "baseline"; treatment = "treatment" }}
      {described}
      {results}
    }}"""


def simulated(
    schedule: str,
    population: str,
    described: str = "",
    design: str = "multiple_baseline",
    seed: int = 7,
) -> Columns:
    """With the columns that the R models need too."""
    spec = f"""study s {{
      design {design}; {described}; schedule {{ {schedule} }}; population {{ {population} }}
    }}"""
    data = {
        name: np.array(cells) for name, cells in sclang.compile(spec).simulate(seed=seed).items()
    }
    data["treated"] = (data["phase"] == "treatment").astype(int)
    total = data["treated"].cumsum()
    data["since"] = total - np.maximum.accumulate(np.where(data["treated"] == 0, total, 0))
    return {name: cells[~np.isnan(data["outcome"])] for name, cells in data.items()}


def laski() -> Columns:
    """The published study where ../shared has it, and otherwise a simulated one of its size."""
    if not LASKI.exists():
        return simulated("cases = 8; sessions = 16", NORMAL)
    with LASKI.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    data = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    numbers = {name: data[name].astype(float) for name in ("time", "outcome")}
    treated = (data["treatment"] == "treatment").astype(int)
    return {"case": data["case"], "phase": data["treatment"], "treated": treated, **numbers}


def lme(fixed: str = "treated", random: str = "1", groups: str = "case") -> str:
    return f"""nlme::lme(outcome ~ {fixed}, d, ~ {random} | {groups},
        nlme::corAR1(form = ~ time | {groups}), control = nlme::lmeControl(returnObject = TRUE))"""


def _between_case(model: str, cases: int, sessions: int, peer: str | None) -> Job:
    population = NORMAL + "; var(trend) = 0.001" * (model == "MB4")
    data = partial(simulated, f"cases = {cases}; sessions = {sessions}", population)
    name = f"bc_smd({model}), {cases:,} cases by {sessions} sessions"
    return Job(name, study(f"estimate g = bc_smd({model})"), data, peer)


def _counts(series: int) -> Columns:
    return simulated(f"cases = {series}; sessions = 20", COUNTS, COUNTING)


INDICES = study(
    "estimate a = log_response_ratio(); estimate b = within_case_smd()\n"
    "estimate c = nap(); estimate d = tau_u()",
    COUNTING,
)
GLM = """for (own in split(d, d$case))
    summary(glm(outcome ~ treated + time + since, quasipoisson, own))"""

JOBS = [
    Job("bc_smd(MB1), the Laski study", study("estimate g = bc_smd(MB1)"), laski, lme(), target=4),
    _between_case("MB1", 5, 30, lme()),
    _between_case("MB4", 12, 12, lme(TRENDS, "1 + time")),
    _between_case("MB4", 200, 50, lme(TRENDS, "1 + time")),
    _between_case("MB4", 2000, 50, None),
    _between_case("MB1", 6, 600, lme()),
    Job(
        "four indices, 1,000 series; R is 5 Laski fits",
        INDICES,
        partial(_counts, 1000),
        lme(),
        1,
        5,
        laski,
    ),
    Job("four indices, 10,000 series", INDICES, partial(_counts, 10_000)),
    Job(
        "piecewise trends, 1,000 series",
        study("estimate a = log_incidence_ratio(model = piecewise, follow_up = 3)", COUNTING),
        partial(_counts, 1000),
        GLM,
    ),
    Job(
        "gradual effects, 100 series",
        study("estimate a = log_incidence_ratio(model = gradual, follow_up = 3)", COUNTING),
        partial(_counts, 100),
    ),
    Job(
        "a sweep of 300 points",
        study("sensitivity h = bc_smd(MB3) over B in 10..109, model in [MB3, MB4, MB5]"),
        partial(simulated, "cases = 8; sessions = 16", NORMAL),
    ),
]
