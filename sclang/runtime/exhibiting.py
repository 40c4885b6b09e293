"""Chooses the figures of a finished run, and names them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from sclang import ir
from sclang.diagnostics import SpecError
from sclang.figures.exhibits import Exhibit
from sclang.ir.spelling import durations
from sclang.lowering.plan import Earlier, Output, Plan
from sclang.routines.exhibits import forests
from sclang.routines.exhibits.case_graphs import Graph, graphs_of
from sclang.routines.exhibits.predictions import Predictions
from sclang.routines.exhibits.sketches import Sketch, in_words
from sclang.routines.exhibits.sweeps import Sweep
from sclang.routines.findings import Answer, gather
from sclang.routines.synthesis.effects import Average
from sclang.rows import Row
from sclang.tables.observations import Observations
from sclang.tables.units import Unit

LONGEST_WORD = 32


class Exhibitor:
    """`value` gives the value of a step of the plan, which has been worked out already."""

    def __init__(self, program: ir.Program, plan: Plan, value: Callable[[int], Any]) -> None:
        self._program, self._plan, self._value = program, plan, value
        self._graphs: dict[int, dict[Unit, Graph]] = {}
        self._names: Counter[str] = Counter()

    def exhibits(self, rows: Sequence[Row]) -> Iterator[Exhibit]:
        """Study by study: its own graphs, and then the figures of each result."""
        by_result: dict[str, list[Row]] = {}
        for row in rows:
            by_result.setdefault(row.result, []).append(row)
        outputs = {output.result: output for output in reversed(self._plan.outputs)}
        readings = self._readings()
        for study in self._program.studies:
            if study.name in readings:
                for graph in self._graphs_at(readings[study.name]).values():
                    yield from self._named(study.name, None, graph.observed())
            for result in (f"{study.name}.{request.name}" for request in study.requests):
                if own := by_result.get(result):
                    yield from self._named(study.name, result, self._sketches(outputs[result], own))

    def _sketches(self, output: Output, rows: list[Row]) -> Iterator[Sketch]:
        headlines, null = [row for row in rows if row.primary], output.type.null
        if len({tuple(row.at.items()) for row in headlines}) > 1:
            yield from Sweep(rows, output.type, self._durations.intersection(output.at)).sketches()
            return
        try:
            answer = gather(self._value(output.step))
        except SpecError:  # Only some other point of its sweep has an answer.
            return
        if isinstance(average := answer[0], Average):
            title = in_words(output.type.metric or "effect_size")
            yield from forests.of_pool(average, rows, title, null or 0.0)
        elif output.quantity == "variance":
            yield from forests.of_variances(rows)
        elif len(headlines) > 1 and (output.type.metric or any(map(_has_range, headlines))):
            yield from forests.of_rows(headlines, null)
        yield from self._modelled(output, answer)
        for findings in answer:
            yield from findings.sketches()

    def _modelled(self, output: Output, answer: Answer) -> Iterator[Sketch]:
        predictors = [findings.predictions for findings in answer if findings.predictions]
        if not predictors:
            return
        reading = next(self._readings_behind(Earlier(output.step)))
        by_split: dict[Unit, Predictions] = {}
        for found in (predict(self._value(reading)) for predict in predictors):
            for unit, own in found.series.items():
                by_split.setdefault(unit.split, found._replace(series={})).series[unit] = own
        for split, graph in self._graphs_at(reading).items():
            if split in by_split:
                yield from graph.modelled(by_split[split])

    def _readings(self) -> dict[str, int]:
        """The step that reads each study's data as the spec stands, apart from any sweep."""
        plain = tuple(Earlier(output.step) for output in self._plan.outputs if not output.at)
        steps = enumerate(self._plan.steps)
        every = [number for number, step in steps if step.routine == "data.read"]
        found: dict[str, int] = {}
        for number in (*self._readings_behind(plain), *every):
            found.setdefault(self._plan.steps[number].arguments[1].name, number)
        return found

    def _readings_behind(self, argument: Any) -> Iterator[int]:
        if isinstance(argument, Earlier):
            step = self._plan.steps[argument.step]
            is_reading = step.routine == "data.read"
            yield from [argument.step] if is_reading else self._readings_behind(step.arguments)
        elif type(argument) is tuple:
            for part in argument:
                yield from self._readings_behind(part)

    def _graphs_at(self, reading: int) -> dict[Unit, Graph]:
        if reading not in self._graphs:
            try:
                data = self._value(reading)
            except SpecError:
                data = None
            self._graphs[reading] = graphs_of(data) if isinstance(data, Observations) else {}
        return self._graphs[reading]

    @cached_property
    def _durations(self) -> frozenset[str]:
        return durations(self._program)

    def _named(
        self, study: str, result: str | None, sketches: Iterator[Sketch]
    ) -> Iterator[Exhibit]:
        for words, caption, plot in sketches:
            parts = (*(result or study).split("."), *words)
            stem = "-".join(filter(None, (_slug(part or "") for part in parts)))
            self._names[stem] += 1
            name = stem if self._names[stem] == 1 else f"{stem}--{self._names[stem]}"
            yield Exhibit(name, study, result, caption, plot)


def _has_range(row: Row) -> bool:
    return row.ci_lower is not None or row.bound_lower is not None


def _slug(text: str) -> str:
    """Lower case, since some file systems take `a` and `A` for one name."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9_]+", letters))[:LONGEST_WORD].rstrip("-")
