"""A screen of one study against the single-case design standards."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics.phrases import listing
from sclang.estimators.design_checks import (
    NOT_OFFICIAL,
    Finding,
    Rating,
    Series,
    Verdict,
    screen_design,
)
from sclang.estimators.estimate import Estimate
from sclang.routines.case_level.pairs import treatments
from sclang.routines.findings import Answer, Figure, Findings, Notes
from sclang.tables.observations import Observations

RATINGS = {
    Rating.DOES_NOT_MEET: "The data do not meet the design standards.",
    Rating.MEETS_WITH_RESERVATIONS: "At best, the data meet the standards with reservations.",
    Rating.MEETS_WITHOUT_RESERVATIONS: "The data could meet the standards without reservations.",
}
LOWEST = (
    "Each series is a design of its own, and the study takes the lowest rating. A higher one goes "
    "to {}."
)
SCORES = {Verdict.MET: 2, Verdict.WITH_RESERVATIONS: 1, Verdict.NOT_MET: 0}


def screen(study: Observations, assignment: ir.Call | ir.Choice | None) -> Answer:
    design: Any = study.study.design
    codes, names = treatments(study)
    staggered = design.name in ("multiple_baseline", "multiple_probe")
    conditions = study.treated * (1 if staggered else codes + 1)
    stretches = [slice(*study.starts[at : at + 2]) for at in range(len(study.units))]
    unrestricted = (
        isinstance(assignment, ir.Call)
        and assignment.name == "alternation"
        and assignment.get("max_run") is None
    )
    screenings = [
        screen_design(
            design.name,
            [Series(study.time[rows], conditions[rows], outcomes[rows]) for rows in stretches],
            (study.measurement.improvement > 0).tolist(),
            unrestricted_order=unrestricted,
        )
        for outcomes in study.outcomes.T
    ]
    screening, whole = screenings[0], study.units[0].split

    named = [str(unit._replace(study=None, measure=None)) for unit in study.units]

    def said(finding: Finding) -> str:
        about = "" if finding.condition is None else f" ({['baseline', *names][finding.condition]})"
        spare = "" if finding.counted else " The rating does not rest on this."
        return f"{finding.rule.capitalize()}{about}, {finding.verdict}: {finding.reason}{spare}"

    def notes() -> list[Notes]:
        concerned: dict[str, list[str]] = {}
        for finding in (found for found in screening.findings if found.verdict != Verdict.MET):
            units = concerned.setdefault(said(finding), [])
            units += [] if finding.series is None else [named[finding.series]]
        reasons = [
            f"{text} ({listing(units)})" if units and len(named) > 1 else text
            for text, units in concerned.items()
        ]
        better = [
            name
            for name, rating in zip(named, screening.series_ratings or (), strict=False)
            if rating > screening.rating
        ]
        lowest = [LOWEST.format(listing(better))] if better else []
        return [(RATINGS[screening.rating], *lowest, NOT_OFFICIAL, *reasons, *study.notes())]

    def support() -> Iterator[Figure]:
        for unit, rating in zip(study.units, screening.series_ratings or (), strict=False):
            if unit != whole:
                yield Figure("series_rating", unit, int(rating))
        for finding in screening.findings:
            if finding.series is None and finding.verdict == Verdict.CANNOT_JUDGE:
                continue  # It is the same for every study, and among the notes.
            unit = whole if finding.series is None else study.units[finding.series]
            labelled = unit._replace(term=str(finding.rule))
            yield Figure("finding", labelled, SCORES.get(finding.verdict), notes=(said(finding),))

    ratings: Any = np.array([[int(own.rating) for own in screenings]])
    method = "screen of the data: 2 meets the standards, 1 with reservations, 0 does not"
    return [Findings([whole], Estimate(ratings), method, np.ones(1), notes, support)]
