"""Effect sizes, design checks and sweeps of single-case studies."""

import csv
from functools import partial
from pathlib import Path

import numpy as np

import sclang
from benchmarks.job import SEED, Columns, Job

PUBLISHED = Path(__file__).resolve().parents[2] / "shared" / "data" / "single_case" / "laski.csv"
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
    seed: int = SEED,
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
    if not PUBLISHED.exists():
        return simulated("cases = 8; sessions = 16", NORMAL)
    with PUBLISHED.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    data = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    numbers = {name: data[name].astype(float) for name in ("time", "outcome")}
    treated = (data["treatment"] == "treatment").astype(int)
    return {"case": data["case"], "phase": data["treatment"], "treated": treated, **numbers}


def lme(fixed: str = "treated", random: str = "1", groups: str = "case") -> str:
    return f"""nlme::lme(outcome ~ {fixed}, d, ~ {random} | {groups},
        nlme::corAR1(form = ~ time | {groups}), control = nlme::lmeControl(returnObject = TRUE))"""


def normal(cases: int, length: int = 20, more: str = "") -> Columns:
    return simulated(f"cases = {cases}; sessions = {length}", NORMAL + more)


def sessions(cases: int) -> Columns:
    return simulated(f"cases = {cases}; sessions = 20", COUNTS, COUNTING)


def _scored(cases: int) -> Columns:
    return simulated(f"cases = {cases}; sessions = 20", BOUTS, SCORING)


def _records(count: int) -> Columns:
    spec = f"study s {{ {RECORDS}; schedule {{ sessions = {count} }}; population {{ {SPELLS} }} }}"
    return {name: np.array(own) for name, own in sclang.compile(spec).simulate(seed=SEED).items()}


def _estimates(*calls: str, described: str = COUNTING) -> str:
    return study("\n".join(f"estimate e{at} = {call}" for at, call in enumerate(calls)), described)


def _horizons(points: int) -> str:
    return study(f"sensitivity h = bc_smd(MB3) over B in 10..{9 + points // 3}, model in {MODELS}")


def _shortest_episodes(points: int) -> str:
    lengths = ", ".join(f"{length:.4f} s" for length in np.linspace(2, 40, points))
    results = f"""let shortest = 10 s
      estimate each = log_prevalence_ratio() given mean_duration >= shortest
      sensitivity pooled = pool(each) over shortest in [{lengths}]"""
    return study(results, SCORING)


MODELS = "[MB3, MB4, MB5]"
SPELLS = (
    "duration(baseline) = exponential(mean = 25 s); interim(baseline) = exponential(mean = 70 s)"
)
BOUTS = f"{SPELLS}; interim(treatment) = exponential(mean = 200 s)"
SCORING = """recording partial_interval(active = 10 s, rest = 5 s, intervals = 60, scale = percent)
    improvement decrease"""
RECORDS = """design interval_records
    recording augmented_interval(active = 15 s, rest = 5 s, intervals = 60)"""
RECORD_FITS = f"""study s {{
  {RECORDS}
  data {{
    time = time; interval = interval; momentary = momentary; partial = partial; whole = whole
  }}
  estimate p = session_prevalence() given exponential(duration), exponential(interim)
}}"""
GLM = """for (own in split(d, d$case))
    summary(glm(outcome ~ treated + time + since, quasipoisson, own))"""
MB1 = _estimates("bc_smd(MB1)", described="")

LASKI = Job("`bc_smd(MB1)`, the Laski study; cases", 8, MB1, lambda _: laski(), lme(), scales=(1,))
MANY = Job(
    *("`bc_smd(MB4)`, 50 sessions; cases", 20, _estimates("bc_smd(MB4)", described="")),
    *(partial(normal, length=50, more="; var(trend) = 0.001"), lme(TRENDS, "1 + time")),
)
INDICES = Job(
    *("four indices; series", 10),
    *(_estimates("log_response_ratio()", "within_case_smd()", "nap()", "tau_u()"), sessions),
)
JOBS = [
    LASKI,
    Job("`bc_smd(MB1)`, 20 sessions; cases", 5, MB1, normal, lme()),
    Job("`bc_smd(MB1)`, 4 cases; sessions", 15, MB1, partial(normal, 4), lme(), peer_limit=150),
    MANY,
    Job("`bc_smd` by moments; cases", 5, _estimates("bc_smd(MB1, method = moments)"), sessions),
    INDICES,
    Job(
        *("bounds from partial intervals; series", 10),
        _estimates("log_prevalence_ratio() given mean_duration >= 10 s", described=SCORING),
        _scored,
    ),
    Job(
        *("piecewise trends; series", 10),
        *(_estimates("log_incidence_ratio(model = piecewise, follow_up = 3)"), sessions, GLM),
    ),
    Job(
        *("gradual effects; series", 4),
        *(_estimates("log_incidence_ratio(model = gradual, follow_up = 3)"), sessions),
    ),
    Job(
        *("randomisation test; cases", 4),
        study("check p = randomization_test()", "assignment start_points(2..20)"),
        sessions,
    ),
    Job("design standards; cases", 4, study("check c = design_standards()", COUNTING), sessions),
    Job("interval records; sessions", 10, RECORD_FITS, _records),
    Job("sweep of B and the model; points", 30, _horizons, lambda _: normal(8)),
    Job("sweep of a claim through `pool`; points", 5, _shortest_episodes, lambda _: _scored(8)),
]
