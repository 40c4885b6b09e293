"""A randomisation test of one study, under the scheme that it declares."""

from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics import refusals
from sclang.estimators import design_checks
from sclang.estimators.arrays import Mask
from sclang.estimators.estimate import changed
from sclang.estimators.panel import Level, Panel
from sclang.routines.findings import Answer, Figure, Findings, figure
from sclang.routines.panels import panel_of, with_outcomes
from sclang.tables.observations import Observations
from sclang.tables.recording import per_series
from sclang.tables.units import Grouping

EACH_TREATMENT = (
    "The other treatments stay where they were; only this one and baseline are shuffled."
)


def test(
    study: Observations,
    assignment: ir.Call | ir.Choice,
    alternative: Any,
    draws: float,
    seed: float,
) -> Answer:
    """Alternating treatments are each tested against baseline."""
    name = str(study.units[0].split)
    if not study.observed.any():
        raise refusals.lacks_condition(name, "baseline")
    improvement = study.measurement.improvement
    if improvement.min() < 0 < improvement.max():
        raise refusals.mixed_directions(name)
    notes = study.notes()
    study, _ = with_outcomes(study)
    series = Grouping(study.units, study.series, [])
    calls, chosen = per_series(study.table, assignment, "assignment", series)
    level: Level = calls[0].get("unit")
    labels = np.unique(study.condition[study.treated]).tolist()
    several = calls[0].name in ("blocks", "alternation") and len(labels) > 1
    answer = []
    for label in labels if several else [None]:
        rows = ~study.treated | (study.condition == label) | (not several)
        panel = _panel(study, rows, name)
        firsts = panel.series[np.flatnonzero(np.diff(panel.units(level), prepend=-1))]
        scheme = _scheme([calls[at] for at in chosen[firsts]], 1 + len(labels) if several else 2)
        try:
            found = design_checks.randomization_test(
                panel,
                study.outcomes[rows & study.observed],
                scheme,
                np.random.default_rng(int(seed)),
                level=level,
                alternative=alternative,
                draws=int(draws),
            )
        except design_checks.ImpossibleAssignmentError as problem:
            unit = str(study.units[problem.series])
            raise refusals.impossible_assignment(unit, problem.reason) from None
        term = None if label is None else study.conditions[label]
        answer.append(
            _findings(study, found, term, alternative, (EACH_TREATMENT,) * several + notes)
        )
    return answer


def _panel(study: Observations, rows: Mask, name: str) -> Panel:
    if not np.bincount(study.series[rows & study.observed], minlength=len(study.units)).all():
        raise refusals.lacks_condition(
            f"a series of {name}", "the two conditions that are compared"
        )
    whole = panel_of(study, {})
    columns: Any = (
        whole.cluster,
        whole.case,
        whole.series,
        study.time,
        study.treated,
        study.observed,
    )
    return Panel(*(column[rows] for column in columns))


def _scheme(calls: list[ir.Call], conditions: int) -> design_checks.Scheme:
    """The scheme of each unit, restricted to two of its `conditions`."""
    call = calls[0]
    match call.name:
        case "start_points":
            return design_checks.StartPoints([own.get("starts").items for own in calls])
        case "shuffled_starts":
            return design_checks.PermutedStarts(call.get("starts") and call.get("starts").items)
        case "phase_changes":
            return design_checks.PhaseChanges(int(call.get("min_length")))
        case "blocks" if call.get("size") % conditions == 0:
            return design_checks.Blocks(2 * int(call.get("size")) // conditions)
        case "blocks":
            reason = f"A block of that size cannot hold {conditions} conditions equally often."
        case _ if conditions == 2 or call.get("max_run") is None:
            return design_checks.Alternation(call.get("max_run") and int(call.get("max_run")))
        case _:
            reason = "A limit on runs can be tested with only two conditions."
    raise refusals.impossible_assignment(None, reason)


def _findings(
    study: Observations,
    found: design_checks.RandomizationTest,
    term: str | None,
    alternative: str,
    notes: tuple[str, ...],
) -> Findings:
    unit = study.units[0].split._replace(term=term)
    extent = "exact" if found.draws is None else f"{found.draws:,} draws"
    return Findings(
        units=[unit],
        estimate=changed(found.estimate, lambda members: members[None]),
        method=f"randomisation test, {alternative.replace('_', '-')}, {extent}",
        improvement=study.measurement.improvement[:1],
        notes=lambda: [notes],
        support=lambda: (
            Figure("assignments", unit, found.assignments if found.assignments < 2**53 else None),
            figure("smallest_p_value", unit, found.smallest_p),
        ),
    )
