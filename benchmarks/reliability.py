"""Crossed REML and reliability, on simulated classroom ratings."""

from functools import partial

import numpy as np

from benchmarks.job import Columns, Job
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


def ratings(scale: int) -> Columns:
    columns = classrooms(scale)
    return columns | {"score": simulate(Cells(CLASSROOMS, columns), VARIANCES, 1)[:, 0]}


JOBS = [
    Job(f"reliability, {6390 * scale:,} ratings", SPEC, partial(ratings, scale), LMER)
    for scale in (1, 10)
]
