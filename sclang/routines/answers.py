"""Changes that apply to the answer of any estimand."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sclang.estimators.estimate import negate
from sclang.routines.findings import Answer, Each, Findings, Notes, gather
from sclang.routines.scales import REFLECTED
from sclang.tables.recording import SIGNS


def toward(answer: Answer, direction: str) -> Answer:
    return [_turned(findings, direction) for findings in answer]


def _turned(findings: Findings, direction: str) -> Findings:
    against = findings.improvement == -SIGNS[direction]
    sign = "positive" if direction == "increase" else "negative"
    note = (
        f"The sign is reversed so that improvement is {sign}; supporting figures are as recorded."
    )

    def notes() -> Iterator[Notes]:
        for turned, own in zip(against, findings.notes(), strict=False):
            yield (note, *own) if turned else own

    return replace(
        findings,
        estimate=negate(findings.estimate, against[:, None]),
        improvement=np.where(against, -findings.improvement, findings.improvement),
        notes=notes,
    )


def joined(answers: tuple[Answer | Each, ...]) -> Answer:
    return [findings for answer in answers for findings in gather(answer)]


def resting_on(answer: Answer, assumptions: tuple[str, ...], notes: Notes) -> Answer:
    return [
        replace(findings, assumptions=tuple(dict.fromkeys(findings.assumptions + assumptions)))
        for findings in noting(answer, *notes)
    ]


def noting(answer: Answer, *notes: str) -> Answer:
    def noted(findings: Findings) -> Findings:
        return replace(findings, notes=lambda: (notes + own for own in findings.notes()))

    return list(map(noted, answer))


def negated(answer: Answer) -> Answer:
    """From a ratio for the behaviour's absence to the opposite ratio for the behaviour."""
    return [replace(findings, estimate=negate(findings.estimate)) for findings in answer]


def of_absence(answer: Answer) -> Answer:

    return [replace(own, improvement=-own.improvement) for own in noting(answer, REFLECTED)]
