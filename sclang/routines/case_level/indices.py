"""Differences and overlap indices within each series."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from sclang import ir
from sclang.estimators import case_level
from sclang.estimators.estimate import Estimate, changed
from sclang.routines.case_level.interval_notes import about_interval
from sclang.routines.case_level.pairs import Pairs
from sclang.routines.findings import Answer, Figure, Notes, figures
from sclang.routines.moderators import per_unit
from sclang.tables import expressions

ORDER_ALONE = (
    "The trend is taken over the order of the observations, baseline first. Gaps in time, and "
    "treatment that comes before some baseline, are not allowed for."
)
OVERLAP_METHODS = {
    "pnd": "share of treatment scores better than the best baseline score",
    "pem": "share of treatment scores better than the baseline median",
    "pand": "largest share of scores that can be kept without overlap",
    "ird": "robust improvement rate difference",
}


def independent(confidence: float, interval: str = "interval") -> str:
    return f"{100 * confidence:g}% {interval} for independent observations"


def mean_difference(pairs: Pairs, confidence: float) -> Answer:
    def support() -> Iterator[Figure]:
        for name, phase in zip(("baseline", "treatment"), pairs.summaries, strict=True):
            spread = np.sqrt(phase.known_variance)
            columns: dict[str, Any] = {"mean": phase.mean, "sd": spread}
            for quantity, values in (columns | {"count": phase.count.astype(int)}).items():
                yield from figures(f"{name}_{quantity}", pairs.units, Estimate(values))

    estimate = case_level.mean_difference(*pairs.summaries, confidence)
    method = f"difference of means; {independent(confidence, 'Welch interval')}"
    return pairs.answer(estimate, method, partial(about_interval, pairs, estimate), support)


def within_case_smd(pairs: Pairs, sd: Any, bias_correct: bool, confidence: float) -> Answer:
    estimate = case_level.within_case_smd(
        *pairs.summaries, sd=sd, bias_correct=bias_correct, confidence=confidence
    )
    method = f"difference over the {sd} SD" + ", bias-corrected" * bias_correct
    notes = partial(about_interval, pairs, estimate, normal=True)
    return pairs.answer(estimate, f"{method}; {independent(confidence)}", notes)


def percent_of_goal(pairs: Pairs, goal: ir.Value, se: Any, confidence: float) -> Answer:
    data = pairs.data
    goals = np.full(len(data.units), goal if isinstance(goal, float) else np.nan)
    for column in expressions.columns_in(goal)[:1]:
        values = expressions.numbers(data.table, goal)
        goals = per_unit(values, data.table, data.series, data.units, column)
    estimate = case_level.percent_of_goal(
        *pairs.summaries, pairs.members(goals), se=se, confidence=confidence
    )
    method = f"percent of goal, {se} standard error; {independent(confidence)}"
    notes = partial(about_interval, pairs, estimate, normal=True)
    return pairs.answer(estimate, method, notes, improvement=1)


def all_pairs(pairs: Pairs, index: str, se: str, confidence: float) -> Answer:
    estimate = pairs.on_outcomes(partial(getattr(case_level, index), se=se, confidence=confidence))
    method = f"all pairs, {se} standard error; {independent(confidence, 'score interval')}"
    return pairs.answer(estimate, method, partial(about_interval, pairs, estimate), improvement=1)


def overlap(pairs: Pairs, index: str) -> Answer:
    estimate = pairs.on_outcomes(getattr(case_level, index))
    return pairs.answer(estimate, OVERLAP_METHODS[index], improvement=1)


def tau_u(pairs: Pairs, denominator: Any) -> Answer:
    estimate = pairs.on_outcomes(partial(case_level.tau_u, denominator=denominator))
    over = "the pairs between phases" if denominator == "mn" else "all the pairs counted"
    method = f"Tau less the baseline's trend, over {over}"
    return pairs.answer(estimate, method, lambda: _order_notes(pairs), improvement=1)


def tau_bc(pairs: Pairs, variant: Any, se: Any, confidence: float) -> Answer:
    def support() -> Iterator[Figure]:
        slopes = pairs.on_outcomes(
            lambda baseline, _: Estimate(case_level.baseline_slope(baseline))
        )
        signs = pairs.data.measurement.improvement[pairs.series, None]
        return figures(
            "baseline_slope", pairs.units, changed(slopes, lambda slope: slope * signs + 0)
        )

    index = partial(case_level.tau_bc, variant=variant, se=se, confidence=confidence)
    name = "Kendall's tau" if variant == "kendall" else f"Tau ({se} standard error)"
    method = f"{name} after removing the baseline's Theil-Sen slope; {independent(confidence)}"
    return pairs.answer(
        pairs.on_outcomes(index), method, lambda: _order_notes(pairs), support, improvement=1
    )


def _order_notes(pairs: Pairs) -> Iterator[Notes]:
    data, count = pairs.data, len(pairs.units)
    seen = data.observed[pairs.rows]
    rows, owners = pairs.rows[seen], pairs.owners[seen]
    within = owners[1:] == owners[:-1]
    gaps, owners = np.diff(data.time[rows])[within], owners[1:][within]
    uneven = ~np.isclose(gaps, gaps[owners.searchsorted(owners)])
    withdrawn = (data.treated[rows[:-1]] & ~data.treated[rows[1:]])[within]
    concerned = np.bincount(owners[uneven | withdrawn], minlength=count)
    return ((ORDER_ALONE,) if found else () for found in concerned.tolist())
