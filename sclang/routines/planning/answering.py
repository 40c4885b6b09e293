"""Answers that rest on no series: exact values, ranges and refusals."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import isfinite

import numpy as np

from sclang import ir
from sclang.diagnostics import NOWHERE, Diagnostic, Span
from sclang.diagnostics.refusals import Refusal
from sclang.estimators.estimate import Estimate, assembled
from sclang.routines.findings import Answer, Figure, Findings, Notes, refused
from sclang.tables.units import Unit


def declined(unit: Unit, found: Diagnostic) -> Answer:
    """A null row, so that the other points of a sweep go on."""
    return [refused(unit, Refusal(found))]


def span_of(call: ir.Call, argument: str) -> Span:
    return next((own.span for own in call.arguments if own.name == argument), NOWHERE)


def exactly(value: float) -> Estimate:
    """A whole number stays one, so that it is shown without decimals."""
    return Estimate(np.array([value], dtype=object))


def between(lower: float, upper: float) -> Estimate:
    if lower == upper:
        return exactly(lower)
    return Estimate(bound_lower=exactly(lower).value, bound_upper=exactly(upper).value)


def whole(count: float) -> float:
    return int(count) if isfinite(count) else count


def by_term(
    unit: Unit,
    estimates: Mapping[str, Estimate],
    method: str,
    notes: Notes = (),
    notes_by_term: Mapping[str, Notes] | None = None,
    support: Iterable[Figure] = (),
) -> Findings:
    """A headline row for each term. `notes` concern them all."""
    parts = [(np.array([at]), own) for at, own in enumerate(estimates.values())]
    estimate = assembled(parts, len(parts), 1)
    values = [np.nan if own.value is None else own.value.item() for own in estimates.values()]
    estimate = replace(estimate, value=np.array(values, dtype=object)[:, None])
    return Findings(
        [unit._replace(term=term) for term in estimates],
        estimate,
        method,
        np.zeros(len(parts)),
        lambda: [(*notes, *(notes_by_term or {}).get(term, ())) for term in estimates],
        lambda: support,
    )
