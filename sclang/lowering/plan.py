"""A plan, and how it is shown."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sclang import ir
from sclang.diagnostics import Span
from sclang.identification.estimands import ResultType
from sclang.ir.spelling import spell


class Step(NamedTuple):
    """An argument is a value, an `Earlier` step's outcome, or a tuple of these.

    `span` is the first result that needs the step.
    """

    routine: str
    arguments: tuple[Any, ...]
    span: Span


@dataclass(frozen=True)
class Earlier:
    step: int


class Output(NamedTuple):
    """Which step answers a result, at one point of its sweep."""

    study: str
    name: str
    at: dict[str, float | str | bool]
    step: int
    quantity: str
    type: ResultType
    span: Span

    @property
    def result(self) -> str:
        return f"{self.study}.{self.name}"


class Plan(NamedTuple):
    """Each step comes after those that it needs."""

    steps: tuple[Step, ...]
    outputs: tuple[Output, ...]

    def to_text(self) -> str:
        lines = [
            f"#{number} = {step.routine}({', '.join(map(_spell, step.arguments))})"
            for number, step in enumerate(self.steps)
        ]
        lines.append("")
        for output in self.outputs:
            at = ", ".join(f"{name} = {spell(value)}" for name, value in output.at.items())
            kind = "bounds on " * output.type.is_bounds + (output.type.metric or output.quantity)
            lines.append(f"{output.result}{f'[{at}]' * bool(at)} = #{output.step}  ({kind})")
        return "\n".join(lines) + "\n"

    def to_dict(self) -> dict[str, Any]:
        steps = [
            {"step": number, "routine": step.routine, "arguments": _plain(step.arguments)}
            for number, step in enumerate(self.steps)
        ]
        outputs = [
            {
                "result": output.result,
                "at": output.at,
                "step": output.step,
                "quantity": output.quantity,
                "type": _plain(output.type),
            }
            for output in self.outputs
        ]
        return {"format": ir.FORMAT, "steps": steps, "outputs": outputs}


def _spell(argument: object) -> str:
    match argument:
        case Earlier():
            return f"#{argument.step}"
        case ResultType():
            return spell(argument.metric)
        case tuple():
            return f"[{', '.join(map(_spell, argument))}]"
        case ir.Study():
            return f"study {argument.name}"
    return spell(argument)


def _plain(argument: object) -> Any:
    match argument:
        case Earlier():
            return vars(argument)
        case ResultType():
            return {**argument._asdict(), "directions": sorted(argument.directions, key=str)}
        case tuple():
            return [_plain(part) for part in argument]
        case ir.Node():
            return argument.model_dump(mode="json", exclude_none=True)
    return argument
