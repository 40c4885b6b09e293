"""Changes that apply to the answer of any estimand."""

from dataclasses import replace

import numpy as np

from sclang.estimators.arrays import Mask
from sclang.estimators.estimate import negate, qualify
from sclang.routines.findings import Answer, Each, Findings, Notes, gather
from sclang.routines.scales import REFLECTED
from sclang.tables.recording import SIGNS

REVERSED = {
    direction: f"The sign is reversed so that improvement is {sign}; supporting figures are as "
    "recorded."
    for direction, sign in (("increase", "positive"), ("decrease", "negative"))
}


def toward(answer: Answer, direction: str) -> Answer:
    return [_turned(findings, direction) for findings in answer]


def _turned(findings: Findings, direction: str) -> Findings:
    against = findings.improvement == -SIGNS[direction]
    turned = replace(
        findings,
        estimate=negate(findings.estimate, against[:, None]),
        improvement=np.where(against, -findings.improvement, findings.improvement),
    )
    return _cautioned(turned, (REVERSED[direction],), against)


def joined(answers: tuple[Answer | Each, ...]) -> Answer:
    return [*gather(answer) for answer in answers]


def resting_on(answer: Answer, assumptions: tuple[str, ...], notes: Notes) -> Answer:
    return [
        replace(findings, assumptions=tuple(dict.fromkeys(findings.assumptions + assumptions)))
        for findings in noting(answer, *notes)
    ]


def noting(answer: Answer, *notes: str) -> Answer:
    """These notes go with the estimates into any pool."""
    return [_cautioned(own, notes, np.ones(len(own.units), bool)) for own in answer]


def _cautioned(findings: Findings, notes: Notes, units: Mask) -> Findings:
    cautions = dict.fromkeys(notes, units[:, None])
    return replace(findings, estimate=qualify(findings.estimate, cautions, {}))


def negated(answer: Answer) -> Answer:
    """From a ratio for the behaviour's absence to the opposite ratio for the behaviour."""
    return [replace(findings, estimate=negate(findings.estimate)) for findings in answer]


def of_absence(answer: Answer) -> Answer:
    return [replace(own, improvement=-own.improvement) for own in noting(answer, REFLECTED)]
