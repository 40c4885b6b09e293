"""A screen of a study's data against the single-case design standards. Not an official rating."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from sclang.estimators.design_checks.findings import (
    Finding,
    Rating,
    Rule,
    Screening,
    Series,
    Verdict,
    rate,
)
from sclang.estimators.design_checks.phases import split_phases
from sclang.estimators.design_checks.tiers import staggered
from sclang.estimators.design_checks.within_series import alternating, changing_criterion, reversal

type Design = Literal[
    "reversal", "multiple_baseline", "multiple_probe", "alternating", "changing_criterion"
]

_BEYOND_THE_DATA = (
    Finding(
        Rule.OBSERVER_AGREEMENT,
        None,
        Verdict.CANNOT_JUDGE,
        "Agreement between observers must be gathered in each phase and on at least 20% of "
        "points, and reach 0.80 (proportion agreeing) or 0.60 (kappa).",
    ),
    Finding(
        Rule.CONDUCT,
        None,
        Verdict.CANNOT_JUDGE,
        "The outcome must be valid, the researcher must have controlled the intervention, and "
        "there must be no confound or carry-over.",
    ),
)


def screen_design(
    design: Design,
    series: Sequence[Series],
    higher_is_better: bool | Sequence[bool],
    *,
    unrestricted_order: bool = False,
) -> Screening:
    """The best rating that the data allow, with a finding for each rule.

    In a changing-criterion design each criterion has its own condition code.
    `unrestricted_order` says that alternating conditions were put in a wholly random order.
    """
    signs = np.broadcast_to(np.where(higher_is_better, 1.0, -1.0), len(series))
    phases = [
        split_phases(index, replace(each, outcome=signs[index] * each.outcome))
        for index, each in enumerate(series)
    ]
    if design in ("multiple_baseline", "multiple_probe"):
        occasions = np.unique([*each.time for each in series])
        findings = staggered(phases, occasions, probes=design == "multiple_probe")
        return Screening(rate(findings), (*findings, *_BEYOND_THE_DATA))
    judge = {
        "reversal": partial(reversal),
        "changing_criterion": partial(changing_criterion),
        "alternating": partial(alternating, unrestricted_order=unrestricted_order),
    }[design]
    by_series = [judge(index, own) for index, own in enumerate(phases)]
    ratings = tuple(map(rate, by_series))
    findings = [*own for own in by_series]
    return Screening(
        min(ratings, default=Rating.DOES_NOT_MEET), (*findings, *_BEYOND_THE_DATA), ratings
    )
