"""Runs a whole plan, or only the steps that bind its data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any
lazy from concurrent.futures import Executor

from sclang import ir
from sclang.accounts import Account
from sclang.diagnostics import Diagnostic, Log, Span, data
from sclang.diagnostics.refusals import Refusal
from sclang.identification.results import Identifier, Point
from sclang.identification.rules import Invocation
from sclang.lowering.lower import Graph
from sclang.lowering.plan import Output, Plan
from sclang.routines.findings import Answer, Each, gather
from sclang.rows import Row
from sclang.runtime.machine import Machine, Routine
from sclang.runtime.sources import Sources
from sclang.runtime.sweeps import summarise
from sclang.runtime.tabulating import answer_rows, headline_rows
from sclang.runtime.verdicts import failures
from sclang.tables.accounting import account_of
from sclang.tables.binding import Reading, read
from sclang.tables.faults import spared_faults
from sclang.tables.table import Table
lazy from sclang.figures.exhibits import Exhibit
lazy from sclang.runtime.exhibiting import Exhibitor
lazy from sclang.runtime.replicating import replicate

type Progress = Callable[[str, float], None]

# The routines in these modules look at the data and estimate nothing.
BINDING = ("data.", "panels.", "observing.")


class Run:
    """One run of a plan. A search between the points of a sweep adds steps to its own copy."""

    def __init__(
        self,
        program: ir.Program,
        plan: Plan,
        sources: Sources,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._program, self._plan, self._steps = program, plan, list(plan.steps)
        self.sources, self._executor, self._progress = sources, executor, progress
        self._readings: list[tuple[ir.Study, Reading]] = []
        intrinsics: dict[str, Routine] = {
            "source": sources.table,
            "data.read": self._read,
            "runtime.replicator": self._replicator,
        }
        self._machine = Machine(self._steps, intrinsics)
        self._position = "", 0, 1
        self.log = Log()

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        answers: list[tuple[Output, Answer]] = []
        for number in self._plan.checks:
            with self.log.catching():
                self._machine.value(number)
        for result, own in groupby(self._plan.outputs, lambda output: output.result):
            outputs, points = list(own), []
            for done, output in enumerate(outputs):
                self._position = result, done, len(outputs)
                with self.log.catching(output.span):
                    answer = gather(self._machine.value(output.step))
                    points.append((output, answer_rows(output, answer)))
                    answers.append((output, answer))
                if self._progress and len(outputs) > 1:
                    self._progress(result, (done + 1) / len(outputs))
            rows += [*found for _, found in points]
            if len(points) > 1:
                rows += summarise(points, self._rerun)
        self.log.add(*failures(answers))
        return rows

    def accounts(self) -> list[Account]:
        """Of the data that have been read so far."""
        return list(dict.fromkeys(account_of(study.name, *own) for study, own in self._readings))

    def exhibits(self, rows: Sequence[Row]) -> tuple[Exhibit, ...]:
        """What the figures of a finished run show."""
        return tuple(Exhibitor(self._program, self._plan, self._machine.value).exhibits(rows))

    def check(self) -> None:
        """Logs every mistake in the data, and a warning for each inference made in reading them."""
        for number, step in enumerate(self._steps):
            if step.routine.startswith(BINDING):
                with self.log.catching():
                    value = self._machine.value(number)
                    if step.routine == "data.read":
                        span = step.arguments[1].data.span
                        self.log.add(*(data.data_note(span, note) for note in value.notes()))
                        self.log.add(*spared_faults(value))
                    elif isinstance(value, Each):
                        self.log.add(*(found.at(step.span) for found in _refusals(value)))

    def value(self, invocation: Invocation, span: Span) -> Any:
        """The value of a call that the plan does not have."""
        return self._machine.value(self._graph.add(invocation, span))

    def _read(self, table: Table, study: ir.Study) -> Any:
        reading = read(table, study)
        self._readings.append((study, reading))
        return reading.bound

    def _rerun(self, output: Output, point: Point) -> Sequence[Row]:
        found = self._identifier.at(ir.Reference(study=output.study, name=output.name), point)
        return headline_rows(output, gather(self.value(found.invocation, output.span)))

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._steps)

    @cached_property
    def _identifier(self) -> Identifier:
        return Identifier(self._program)

    def _replicator(self) -> Callable[..., Any]:
        def report(share: float) -> None:
            result, done, points = self._position
            if self._progress:
                self._progress(result, (done + share) / points)

        return partial(replicate, self._executor, report)


def _refusals(each: Each) -> list[Diagnostic]:
    refused = [value for value in each.values() if isinstance(value, Refusal)]
    found = [*refusal.diagnostics for refusal in refused]
    return found if len(refused) == len(each) else [replace(d, severity="warning") for d in found]
