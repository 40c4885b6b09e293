"""A plan, and how it is shown."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sclang import ir
from sclang.diagnostics import Span
from sclang.identification.estimands import ResultType
from sclang.identification.results import Point
from sclang.ir.plain import plain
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


class Rehearsal(NamedTuple):
    """A plan within a plan, for simulated data: the steps of an answer and of its true value."""

    steps: tuple[Step, ...]
    answer: int
    truth: int | None

    @property
    def columns(self) -> set[str]:
        """The columns of the data that the steps name, apart from the study's own roles."""
        arguments = tuple(step.arguments for step in self.steps if step.routine != "data.read")
        roles = (step.arguments[1].data for step in self.steps if step.routine == "data.read")
        criteria = tuple(ir.lookup(data.roles, "criterion") for data in roles if data)
        nodes = ir.walk((arguments, criteria))
        return {
            n.name
            for n in nodes
            if isinstance(n, ir.Column) or (isinstance(n, ir.Factor) and n.is_column)
        }


class Output(NamedTuple):
    """Which step answers a result, at one point of its sweep."""

    study: str
    name: str
    point: Point
    at: dict[str, float | str | bool]
    step: int
    quantity: str
    type: ResultType
    span: Span

    @property
    def result(self) -> str:
        return f"{self.study}.{self.name}"


class Plan(NamedTuple):
    """Each step comes after those that it needs. `checks` read data that no result needs."""

    steps: tuple[Step, ...]
    outputs: tuple[Output, ...]
    checks: tuple[int, ...]

    def to_text(self) -> str:
        lines = [*_spell_steps(self.steps), ""]
        for output in self.outputs:
            at = ", ".join(f"{name} = {spell(value)}" for name, value in output.at.items())
            kind = "bounds on " * output.type.is_bounds + (output.type.metric or output.quantity)
            lines.append(f"{output.result}{f'[{at}]' * bool(at)} = #{output.step}  ({kind})")
        return "\n".join(lines) + "\n"

    def to_dict(self) -> dict[str, Any]:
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
        return {"format": ir.FORMAT, "steps": _plain_steps(self.steps), "outputs": outputs}


def _spell_steps(steps: tuple[Step, ...]) -> list[str]:
    return [
        f"#{number} = {step.routine}({', '.join(map(_spell, step.arguments))})"
        for number, step in enumerate(steps)
    ]


def _plain_steps(steps: tuple[Step, ...]) -> list[dict[str, Any]]:
    return [
        {"step": number, "routine": step.routine, "arguments": _plain(step.arguments)}
        for number, step in enumerate(steps)
    ]


def _spell(argument: object) -> str:
    match argument:
        case Rehearsal():
            lines = [*_spell_steps(argument.steps), f"answer = #{argument.answer}"]
            lines += [f"truth = #{argument.truth}"] * (argument.truth is not None)
            return "\n    ".join(["{", *lines]) + "\n}"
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
        case Rehearsal():
            return argument._asdict() | {"steps": _plain_steps(argument.steps)}
        case Earlier():
            return vars(argument)
        case ResultType():
            return {**argument._asdict(), "directions": sorted(argument.directions, key=str)}
        case tuple():
            return [_plain(part) for part in argument]
        case ir.Node():
            return plain(argument)
    return argument
