"""Whether a unit that could not be estimated is an error or a warning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sclang.diagnostics import Diagnostic
from sclang.diagnostics.phrases import listing
from sclang.diagnostics.refusals import from_sentences
from sclang.lowering.plan import Output
from sclang.routines.findings import Answer, Findings


def failures(answers: Sequence[tuple[Output, Answer]]) -> Iterator[Diagnostic]:
    """A warning where other series, points or studies give that quantity; otherwise an error."""
    working = {
        (output.quantity, output.study, output.name)
        for output, answer in answers
        if any(map(_has_estimate, answer))
    }
    blocks: dict[str, set[str]] = {}
    for quantity, study, _ in working:
        blocks.setdefault(quantity, set()).add(study)
    for output, answer in answers:
        others = blocks.get(output.quantity, set()) - {output.study}
        tolerated = others or (output.quantity, output.study, output.name) in working
        for found in (*_reasons(findings) for findings in answer):
            yield replace(found, severity="warning" if tolerated else "error").at(output.span)


def _has_estimate(findings: Findings) -> bool:
    failed = findings.estimate.failures.values()
    return sum(map(np.count_nonzero, failed)) < len(findings.units)


def _reasons(findings: Findings) -> Iterator[Diagnostic]:
    if findings.refusal:
        yield from findings.refusal.diagnostics
        return
    for reason, members in findings.estimate.failures.items():
        units = [findings.units[at] for at in np.flatnonzero(members).tolist()]
        yield from_sentences(reason, listing(units, most=6))
