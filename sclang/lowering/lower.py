"""Flattens identified results into steps."""

from typing import Any

from sclang import ir
from sclang.diagnostics import Span
from sclang.identification.estimands import Identified, ResultType, reading
from sclang.identification.results import Identifier, Point
from sclang.identification.rules import Invocation
from sclang.identification.settling import settle_study
from sclang.ir.spelling import spell
from sclang.lowering.plan import Earlier, Output, Plan, Step


def lower(program: ir.Program) -> Plan:
    identifier = Identifier(program)
    graph = Graph()
    outputs = []
    for study in program.studies:
        if study.data and not study.requests:  # Its data are still checked.
            graph.add(reading(settle_study(study)), study.span)
        for request in study.requests:
            for point, found in identifier.sweep(ir.Reference(study=study.name, name=request.name)):
                step = graph.add(found.invocation, request.span)
                outputs.append(
                    Output(
                        study.name,
                        request.name,
                        _at(point),
                        step,
                        found.quantity,
                        found.type,
                        request.span,
                    )
                )
    return Plan(tuple(graph.steps), tuple(outputs))


class Graph:
    def __init__(self) -> None:
        # Spans are all equal, so equal calls meet here wherever they were written.
        self.steps: dict[Step, int] = {}

    def add(self, invocation: Invocation, span: Span) -> int:
        arguments = tuple(self._argument(value, span) for value in invocation.arguments)
        return self.steps.setdefault(Step(invocation.routine, arguments, span), len(self.steps))

    def _argument(self, value: Any, span: Span) -> Any:
        match value:
            case Identified():
                return self._argument(value.invocation, span)
            case Invocation():
                return Earlier(self.add(value, span))
            case ResultType():
                return value
            case tuple():
                return tuple(self._argument(part, span) for part in value)
        return value


def _at(point: Point) -> dict[str, float | str | bool]:
    return {axis.name: _label(value) for axis, value in point}


def _label(value: ir.Value) -> float | str | bool:
    match value:
        case float() if value.is_integer():
            return int(value)
        case float() | str() | bool():
            return value
        case ir.Items():
            return " + ".join(map(spell, value.items)) or "none"
    return spell(value)
