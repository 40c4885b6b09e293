"""Flattens identified results into steps."""

from typing import Any

from sclang import ir
from sclang.diagnostics import Span
from sclang.identification.estimands import Identified, ResultType
from sclang.identification.results import Identifier
from sclang.identification.rules import Deferred, Invocation
from sclang.identification.settling import settle_study
from sclang.identification.sources import reading
from sclang.ir.spelling import spell
from sclang.lowering.plan import Earlier, Output, Plan, Rehearsal, Step


def lower(program: ir.Program) -> Plan:
    identifier = Identifier(program)
    graph = Graph([])
    outputs, checks = [], []
    for study in program.studies:
        if study.data and not study.requests:
            checks.append(graph.add(reading(settle_study(study)), study.span))
        for request in study.requests:
            for point, found in identifier.sweep(ir.Reference(study=study.name, name=request.name)):
                if found.has_data:  # Otherwise it only names a target for `simulate`.
                    output = Output(
                        study=study.name,
                        name=request.name,
                        point=point,
                        at={axis.name: _label(value) for axis, value in point},
                        step=graph.add(found.invocation, request.span),
                        quantity=found.quantity,
                        type=found.type,
                        span=request.span,
                    )
                    outputs.append(output)
    return Plan(tuple(graph.steps), tuple(outputs), tuple(checks))


class Graph:
    """Adds calls to a list of `steps`, each once."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        # Spans are all equal, so equal calls meet here wherever they were written.
        self._numbers = {step: number for number, step in enumerate(steps)}

    def add(self, invocation: Invocation, span: Span) -> int:
        arguments = tuple(self._argument(value, span) for value in invocation.arguments)
        step = Step(invocation.routine, arguments, span)
        if (number := self._numbers.setdefault(step, len(self.steps))) == len(self.steps):
            self.steps.append(step)
        return number

    def _argument(self, value: Any, span: Span) -> Any:
        match value:
            case Identified():
                return self._argument(value.invocation, span)
            case Invocation():
                return Earlier(self.add(value, span))
            case Deferred():
                inner = Graph([])
                answer, truth = (
                    inner.add(value.answer, span),
                    value.truth and inner.add(value.truth, span),
                )
                return Rehearsal(tuple(inner.steps), answer, truth)
            case ResultType():
                return value
            case tuple():
                return tuple(self._argument(part, span) for part in value)
        return value


def _label(value: ir.Value) -> float | str | bool:
    match value:
        case float() if value.is_integer():
            return int(value)
        case float() | str() | bool():
            return value
        case ir.Items():
            joint = ", " if all(isinstance(item, float) for item in value.items) else " + "
            return joint.join(map(spell, value.items)) or "none"
    return spell(value)
