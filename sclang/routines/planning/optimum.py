"""The cheapest plan that reaches a power, and the most powerful plan within a budget."""

from collections.abc import Iterator
from dataclasses import replace

from sclang import ir
from sclang.diagnostics import SpecError, names, values
from sclang.diagnostics import reliability as mistakes
from sclang.diagnostics.phrases import listing
from sclang.estimators.reliability.decision import reliability
from sclang.estimators.reliability.terms import RESIDUAL
from sclang.estimators.trials.designs import TrialError
from sclang.estimators.trials.optimum import Costs, Optimum, cheapest_plan, strongest_plan
from sclang.routines.findings import Answer
from sclang.routines.planning.answering import by_term, exactly
from sclang.routines.planning.claims import summed
from sclang.routines.planning.trials import Planned, describe, refusing


def best(trial: Answer, call: ir.Call) -> Answer:
    (planned,) = trial
    if not isinstance(planned, Planned):  # It was refused.
        return trial
    measurement = planned.measured.measurement if planned.measured else None
    limits, costs = _limits(call), _costs(call, planned)
    try:
        if call.name == "cheapest_plan":
            found = cheapest_plan(planned.trial, costs, call.get("power"), limits, measurement)
        else:
            found = strongest_plan(planned.trial, costs, call.get("budget"), limits, measurement)
    except TrialError as problem:
        return refusing(planned.units[0], problem, call)
    cost = int(found.cost) if found.cost.is_integer() else found.cost
    figures = {**found.counts, "cost": cost, "power": found.power, "reliability": found.reliability}
    findings = by_term(
        planned.units[0],
        {name: exactly(value) for name, value in figures.items()},
        f"exact search over whole numbers; {describe(planned.trial)}",
        tuple(_notes(planned, found)),
        {
            name: ("This count is at its limit.",)
            for name, count in found.counts.items()
            if count == limits[name]
        },
    )
    return [replace(findings, assumptions=planned.assumptions)]


def _limits(call: ir.Call) -> dict[str, int | None]:
    limits: dict[str, int | None] = {}
    for item in call.get("choose").items:
        count, most = getattr(item, "operands", (item, None))
        if count.name in limits:
            raise SpecError(names.repeated(item.span, f"`{count.name}`", item.span))
        if most is not None and not most.is_integer():
            what = f"the limit on `{count.name}`"
            raise SpecError(values.out_of_range(item.span, what, most, "a whole number"))
        limits[count.name] = None if most is None else int(most)
    return limits


def _costs(call: ir.Call, planned: Planned) -> Costs:
    priced = call.get("unit_cost")
    measuring = summed(priced.parts)
    unit = measuring.pop("", 0.0)
    if planned.measured:
        known = planned.measured.measurement.known.design.names
        for name in (*term.split(":") for term in measuring if term != RESIDUAL):
            if name not in known:
                raise SpecError(mistakes.undeclared_facet(priced.span, name, known))
    return Costs(call.get("site_cost"), unit, measuring)


def _notes(planned: Planned, found: Optimum) -> Iterator[str]:
    trial = planned.trial
    stated = {name: getattr(trial, name) for name in (trial.outer, trial.inner)}
    if planned.measured:
        known, plan, claims, relative = planned.measured.measurement
        stated |= plan.counts
        counts = {name: found.counts.get(name, count) for name, count in plan.counts.items()}
        chosen = reliability(known, replace(plan, counts=counts), claims, relative)
        yield from chosen.cautions
        if chosen.value is None:
            yield "Reliability is only bounded, so each plan is judged, and shown, at its worst."
        if known.information is not None:
            yield "The estimated components are taken as exact."
    kept = [f"{name} = {n:g}" for name, n in stated.items() if n and name not in found.counts]
    if kept:
        yield f"Kept as stated: {listing(kept)}."
