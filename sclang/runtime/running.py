"""Runs a whole plan, or only the steps that bind its data."""

from dataclasses import replace

from sclang.diagnostics import Diagnostic, Log, data
from sclang.diagnostics.refusals import Refusal
from sclang.lowering.plan import Output, Plan
from sclang.routines.findings import Answer, Each, gather
from sclang.rows import Row
from sclang.runtime.machine import Machine
from sclang.runtime.sources import Sources
from sclang.runtime.tabulating import answer_rows
from sclang.runtime.verdicts import failures

# The routines in these modules look at the data and estimate nothing.
BINDING = ("data.", "panels.")


def run_plan(plan: Plan, sources: Sources) -> tuple[list[Row], tuple[Diagnostic, ...]]:
    machine, log = Machine(plan.steps, {"source": sources.table}), Log()
    for number, step in enumerate(plan.steps):
        if step.routine == "data.read":  # Even if no result needs them.
            with log.catching():
                machine.value(number)
    rows: list[Row] = []
    answers: list[tuple[Output, Answer]] = []
    for output in plan.outputs:
        with log.catching(output.span):
            answer = gather(machine.value(output.step))
            rows += answer_rows(output, answer)
            answers.append((output, answer))
    log.add(*failures(answers))
    return rows, log.diagnostics


def check_plan(plan: Plan, sources: Sources) -> tuple[Diagnostic, ...]:
    """Every mistake in the data, and a warning for each inference made in reading them."""
    machine, log = Machine(plan.steps, {"source": sources.table}), Log()
    for number, step in enumerate(plan.steps):
        if step.routine.startswith(BINDING):
            with log.catching():
                value = machine.value(number)
                if step.routine == "data.read":
                    span = step.arguments[1].data.span
                    log.add(*(data.data_note(span, note) for note in value.notes()))
                elif isinstance(value, Each):
                    log.add(*(found.at(step.span) for found in _refusals(value)))
    return log.diagnostics


def _refusals(each: Each) -> list[Diagnostic]:
    refused = [value for value in each.values() if isinstance(value, Refusal)]
    found = [diagnostic for refusal in refused for diagnostic in refusal.diagnostics]
    return found if len(refused) == len(each) else [replace(d, severity="warning") for d in found]
