"""Crossed REML and reliability on simulated classroom ratings, and the trials that they plan."""

import numpy as np

from benchmarks.job import SEED, Columns, Job
from sclang.estimators.reliability.cells import Cells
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
SPEC = f"""study s {{
  design generalizability(object = class, facets = [rater, day, segment within class:day])
  data {{ outcome = score }}
  model observed {{ random {" + ".join(MODEL)} }}
  estimate parts = variance_components(observed)
  assume steady {{ var(rater:day) == 0; var(class:rater:day) == 0; var(rater:segment) == 0 }}
  estimate planned = reliability(observed, rater = 4, day = 4, segment = 6) given steady
}}"""
LMER = f"""d[1:3] <- lapply(d[1:3], factor)
    lme4::lmer(score ~ {" + ".join(f"(1 | {term})" for term in MODEL)}, d)"""


def classrooms(scale=1):
    """6,390 ratings of 240 classes by 26 raters on 167 days, each count times `scale`.

    Raters and days stop growing at ten times.
    """
    random, rows = np.random.default_rng(SEED), []
    for room in range(240 * scale):
        raters = random.choice(26 * min(scale, 10), 1 + (room % 10 < 7), replace=False)
        days = random.choice(167 * min(scale, 10), 4 + (room % 16 < 7), replace=False)
        for visit, day in enumerate(days):
            rows += [(room, raters[visit % len(raters)], day, segment) for segment in range(6)]
    return dict(zip(CLASSROOMS.names, np.array(rows).T, strict=True))


def simulate(cells, variances, members):
    random = np.random.default_rng(SEED + 1)
    return sum(
        random.normal(0, np.sqrt(variance), (cells.count(term), members))[cells.codes(term)]
        for term, variance in variances.items()
    )


def ratings(count: int) -> Columns:
    columns = classrooms(count // 6390)
    return columns | {"score": simulate(Cells(CLASSROOMS, columns), VARIANCES, 1)[:, 0]}


def _planning(result: str) -> str:
    return f"""study measuring {{
      design generalizability(object = class, facets = [rater, day, segment within class:day])
      variances {{
        class = 0.14; rater = 0.21; day = 0.05; class:rater = 0.1
        class:day + rater:day + class:rater:day = 0.17; segment + rater:segment = 0.42
      }}
      estimate usual = reliability(rater = 2, day = 2, segment = 4)
    }}
    study s {{
      power trial = multisite_trial(sites = 20, per_site = 6, effect = 0.5,
        effect_variance = 0.04, reliability = measuring.usual)
      power p = {result}
    }}"""


def _sites_needed(points: int) -> str:
    return _planning(f"""multisite_trial(sites = ?, per_site = 6, effect = 0.5, power = 80%,
      effect_variance = 0.04, reliability = measuring.usual
    ) over effect in {np.linspace(0.2, 0.8, points).round(6).tolist()}""")


def _strongest(thousands: int) -> str:
    return _planning(f"""strongest_plan(
      trial, budget = {1000 * thousands}, choose = [sites, per_site <= 8, rater, day, segment <= 8],
      site_cost = 3000, unit_cost = 500 + 80 * rater:day + 12 * rater:segment
    )""")


RATINGS = Job("crossed REML and reliability; ratings", 6390, SPEC, ratings, LMER, peer_limit=6390)
JOBS = [
    RATINGS,
    Job("sites needed for a power; effect sizes", 5, _sites_needed),
    Job("the strongest plan; budget in thousands", 100, _strongest),
]
