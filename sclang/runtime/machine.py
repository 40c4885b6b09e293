"""Works out a plan's steps, each at most once and only when it is wanted."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from sclang.diagnostics import SpecError
from sclang.diagnostics.refusals import Refusal
from sclang.lowering.plan import Earlier, Step
from sclang.routines import routine_named
from sclang.routines.findings import Each

type Routine = Callable[..., Any]


def usual_errors() -> np.errstate:
    """NumPy's defaults, in this thread and for the moment, whatever a host has chosen."""
    return np.errstate(all="warn", under="ignore")


class Machine:
    """`intrinsics` are the routines that reach outside the plan, such as the source of a table."""

    def __init__(self, steps: Sequence[Step], intrinsics: Mapping[str, Routine]) -> None:
        self._steps, self._intrinsics = steps, intrinsics
        self._values: dict[int, Any] = {}

    def value(self, number: int) -> Any:
        """A step that fails raises the same `SpecError` for everything that needs it."""
        if number not in self._values:
            step = self._steps[number]
            try:
                routine = self._intrinsics.get(step.routine) or routine_named(step.routine)
                self._values[number] = _apply(routine, self._resolved(step.arguments))
            except SpecError as problem:
                self._values[number] = SpecError(*(d.at(step.span) for d in problem.diagnostics))
        if isinstance(value := self._values[number], SpecError):
            raise value
        return value

    def _resolved(self, argument: Any) -> Any:
        if isinstance(argument, Earlier):
            return self.value(argument.step)
        return tuple(map(self._resolved, argument)) if type(argument) is tuple else argument


def _apply(routine: Routine, arguments: tuple[Any, ...]) -> Any:
    each = next((argument for argument in arguments if isinstance(argument, Each)), None)
    if each is None:
        return routine(*arguments)
    values = Each()
    for unit in each:
        own = [part[unit] if isinstance(part, Each) else part for part in arguments]
        earlier = next((part for part in own if isinstance(part, Refusal)), None)
        try:
            values[unit] = earlier or routine(*own)
        except Refusal as refusal:
            values[unit] = refusal
    return values
