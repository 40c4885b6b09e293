"""Step 4 of a reliability study: the reliability of a plan, or the count that reaches a target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, sqrt

import numpy as np

from sclang import ir
from sclang.diagnostics.phrases import listing
from sclang.estimators.reliability.bounds import Region
from sclang.estimators.reliability.correlations import training_factor
from sclang.estimators.reliability.decision import (
    Measurement,
    least_counts,
    reliability,
    variance_weights,
)
from sclang.estimators.reliability.terms import ReliabilityError
from sclang.routines.findings import Answer, Figure, Findings, figure
from sclang.routines.planning.answering import between, declined, whole
from sclang.routines.planning.claims import explained, linear_claims
from sclang.routines.planning.components import Known, written
from sclang.vocabulary.facets import plan_of, raters_of, unknowns


@dataclass(frozen=True, kw_only=True)
class Reliability(Findings):
    """With what it came from, so that a search can try other plans."""

    measurement: Measurement


def of_plan(known: Known, call: ir.Call, claims: Sequence[ir.Claim]) -> Answer:
    try:
        measurement = _measurement(known, call, claims)
        return [(_count if call.get("target") else _reliability)(known, call, measurement)]
    except ReliabilityError as problem:
        return declined(known.unit, explained(problem, claims))


def _measurement(known: Known, call: ir.Call, claims: Sequence[ir.Claim]) -> Measurement:
    components, linear = known.components, linear_claims(claims)
    plan, rater = plan_of(components.design, call, unknown=1), raters_of(known.design) or ""
    if (correlation := call.get("training_correlation")) is not None:
        factor = training_factor(components, correlation, linear, rater).item()
        plan = replace(plan, training={rater: factor})
    elif (reduction := call.get("training_reduction")) is not None:
        plan = replace(plan, training={rater: 1 - reduction})
    if plan.replicates > 1:
        components = components.with_residual()
    return Measurement(components, plan, linear, call.get("error") == "relative")


def _reliability(known: Known, call: ir.Call, measurement: Measurement) -> Findings:
    components, plan, claims, relative = measurement
    estimate = reliability(components, plan, claims, relative, call.get("confidence"))
    notes = tuple(_notes(known, measurement, is_bounds=estimate.value is None))

    def support() -> Iterator[Figure]:
        true, total = variance_weights(components, plan, relative)
        error = map(sqrt, Region(components, 0, claims).span(total - true))
        yield figure("standard_error_of_measurement", known.unit, between(*error))

    method = known.method(f"{call.get('error')} reliability", call.get("confidence"))
    return Reliability(
        [known.unit],
        estimate,
        method,
        np.zeros(1),
        lambda: [notes],
        support,
        measurement=measurement,
    )


def _count(known: Known, call: ir.Call, measurement: Measurement) -> Findings:
    components, plan, claims, relative = measurement
    (name,) = unknowns(call)
    can, must = least_counts(components, plan, name, call.get("target"), claims, relative)
    notes = list(_notes(known, measurement, is_bounds=can < must))
    if must == inf:
        notes.append("At the lower bound on reliability, no count reaches the target.")
    if known.fit:
        notes.append("The estimated components are taken as exact.")
    plan = plan.counting(name, int(can if must == inf else must))
    reached = reliability(components, plan, claims, relative, call.get("confidence"))
    return Findings(
        [known.unit._replace(term=name)],
        between(whole(can), whole(must)),
        f"the least count at which {call.get('error')} reliability reaches the target, from "
        + known.source,
        np.zeros(1),
        lambda: [tuple(notes)],
        lambda: [figure("reliability", known.unit, reached)],
    )


def _notes(known: Known, measurement: Measurement, is_bounds: bool) -> Iterator[str]:
    components, plan = measurement.known, measurement.plan
    yield from known.notes
    if is_bounds and (sums := _unsplit(measurement)):
        yield (
            f"Only bounds follow, since nothing says how to divide {listing(sums, 'or')}. Claims "
            "on these variances, after `given`, narrow the bounds."
        )
    for rater, factor in plan.training.items():
        if factor > 1 + 1e-9:
            yield f"The correlation between two of {rater} is already above the one for training."
    if known.fit:
        cells, design = known.fit.model.cells, components.design
        for name in (name for name in plan.counts if name in design.fixed):
            outer = design.closure([name]) - {name}
            if (seen := cells.count(name) / cells.count(*outer)) != plan.counts[name]:
                yield (
                    f"{name} is fixed, and the data have {seen:.3g} of it. A plan with another "
                    "count measures something else."
                )


def _unsplit(measurement: Measurement) -> list[str]:
    """The known sums whose terms the equalities do not settle."""
    known = measurement.known
    equalities = [*known.sums, *(own.weights for own in measurement.claims if own.relation == "==")]
    rows = np.array([known.row(weights) for weights in equalities])
    is_free = np.diag(np.linalg.pinv(rows) @ rows) < 1 - 1e-9
    return [
        f"({written(weights)})"
        for weights, value in zip(known.sums, known.values[:, 0], strict=True)
        if value and known.row(weights)[is_free].any()
    ]
