"""Log ratios of the means, odds or medians within each series."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from sclang.estimators import case_level
from sclang.estimators.estimate import Estimate, negate
from sclang.routines import scales
from sclang.routines.answers import noting
from sclang.routines.case_level.indices import independent
from sclang.routines.case_level.interval_notes import about_interval
from sclang.routines.case_level.pairs import Pairs
from sclang.routines.findings import Answer, Figure, Findings, Notes, figures
from sclang.tables.units import Unit

OF_INTERVALS = (
    "This is a ratio of interval scores, which measure neither the prevalence nor the incidence of "
    "the behaviour, and can even move against both. `log_prevalence_ratio` gives bounds."
)
_OF_ODDS = ("This is the change in the odds, not in the share itself.",)
CHANGES_OF = {
    "log_odds_ratio": _OF_ODDS,
    "log_prevalence_odds_ratio": _OF_ODDS,
    "log_interim_ratio": ("This is the change in the mean time between episodes.",),
}


def of_means(pairs: Pairs, zero_rule: str, bias_correct: bool, confidence: float) -> Answer:
    estimate = case_level.log_response_ratio(
        *pairs.summaries,
        truncation(pairs, zero_rule),
        proportions=pairs.members(scales.is_share(pairs.data)).astype(bool),
        bias_correct=bias_correct,
        confidence=confidence,
    )
    return truncated_answer(pairs, estimate, "log ratio of means", bias_correct, confidence)


def of_odds(pairs: Pairs, zero_rule: str, bias_correct: bool, confidence: float) -> Answer:
    estimate = case_level.log_odds_ratio(
        *pairs.summaries,
        truncation(pairs, zero_rule),
        bias_correct=bias_correct,
        confidence=confidence,
    )
    return truncated_answer(pairs, estimate, "log odds ratio of means", bias_correct, confidence)


def of_medians(pairs: Pairs, confidence: float) -> Answer:
    estimate = pairs.on_outcomes(partial(case_level.log_median_ratio, confidence=confidence))
    notes = partial(about_interval, pairs, estimate)
    return pairs.answer(estimate, f"log ratio of medians; {independent(confidence)}", notes)


def truncation(pairs: Pairs, rule: Any) -> case_level.Truncation:
    return case_level.Truncation(pairs.members(scales.resolution(pairs.data)), rule)


def truncated_answer(
    pairs: Pairs, estimate: Estimate, method: str, bias_correct: bool, confidence: float
) -> Answer:
    """Where a mean was moved off a limit of the scale, a note gives the constant."""

    def notes() -> list[Notes]:
        found = about_interval(pairs, estimate, normal=estimate.value is not None)
        for name, phase in zip(("baseline", "treatment"), pairs.summaries, strict=True):
            if (moved := estimate.cautions.get(case_level.TRUNCATED[name])) is not None:
                constants = truncation(pairs, "floor").constant(phase.count)
                for at in np.flatnonzero(moved).tolist():
                    found[at] += (
                        f"The {name} truncation constant is {constants[at]:.3g}, half the smallest "
                        "step that the mean could take.",
                    )
        return found

    method += ", bias-corrected" * bias_correct
    return pairs.answer(estimate, f"{method}; {independent(confidence)}", notes)


def of_intervals(answer: Answer) -> Answer:
    return noting(answer, OF_INTERVALS)


def with_percent_change(answer: Answer, metric: str) -> Answer:
    def supported(findings: Findings) -> Findings:
        def support() -> Iterator[Figure]:
            changes = percent_changes(findings.units, findings.estimate, metric)
            return chain(changes, findings.support())

        return findings if findings.refusal else replace(findings, support=support)

    return list(map(supported, answer))


def percent_changes(
    units: Sequence[Unit], ratio: Estimate, metric: str, notes: Notes = ()
) -> Iterator[Figure]:
    """From baseline to treatment, even where the ratio is baseline over treatment."""
    percent = case_level.percent_change(negate(ratio, metric == "log_interim_ratio"))
    notes += CHANGES_OF.get(metric, ())
    cautions = {note: np.ones(len(units), bool) for note in notes}
    plain = replace(percent, df=None, p_value=None, cautions=cautions, failures={})
    return figures("percent_change", units, plain)
