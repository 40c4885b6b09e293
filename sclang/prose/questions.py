"""What each result asks, of which study and under which claims, at the points of its sweep."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from sclang import ir
from sclang.identification.estimands import Identified, identify
from sclang.identification.results import Identifier, Point, Setting

MOST_POINTS = 200


class Question(NamedTuple):
    """`call` and `study` are settled. `inputs` are the results that this one builds on."""

    call: ir.Call
    study: ir.Study
    given: Sequence[ir.Claim]
    identified: Identified
    inputs: tuple["Question", ...]

    @property
    def arguments(self) -> dict[str, Any]:
        inputs = iter(self.inputs)

        def resolved(value: Any) -> Any:
            if isinstance(value, ir.Items):
                return tuple(map(resolved, value.items))
            is_result = isinstance(value, ir.Reference) or getattr(value, "kind", "") == "estimand"
            return next(inputs).identified if is_result else value

        return {binding.name: resolved(binding.value) for binding in self.call.arguments}

    def strata(self) -> list["Question"]:
        """The same question of each recording procedure, where the study mixes them."""
        if not isinstance(self.study.recording, ir.Choice):
            return [self]
        found = []
        for recording in dict.fromkeys(value for _, value in self.study.recording.cases):
            study = self.study.model_copy(update={"recording": recording})
            own = identify(self.identified.label, self.call, self.arguments, study, self.given)
            found.append(self._replace(study=study, identified=own))
        return found


class Questioner(Identifier):
    """Identifies results as the compiler does, and keeps what went into each."""

    def __init__(self, program: ir.Program) -> None:
        super().__init__(program)
        self._asked: list[Question] = []

    def ask(self, reference: ir.Reference, point: Point) -> Question:
        self.at(reference, point)
        return self._asked.pop()

    def _target(self, label: str, target: ir.Call | ir.Reference, *setting: Any) -> Identified:
        first = len(self._asked)
        identified = super()._target(label, target, *setting)
        if isinstance(target, ir.Call):
            inputs = tuple(self._asked[first:])
            self._asked[first:] = [
                Question(self._call, self._study, self._given, identified, inputs)
            ]
        return identified

    def _settled(self, study: ir.Study, point: Point) -> ir.Study:
        self._study = super()._settled(study, point)
        return self._study

    def _note_effects(self, call: ir.Call, given: list[ir.Claim], _: Identified) -> None:
        self._call, self._given = call, given


def outline(request: ir.Request) -> Iterator[Point]:
    """Enough points to describe a sweep: every choice, but only the ends of a run of numbers."""
    axes = []
    for axis in request.over:
        numbers = sorted(value for value in axis.values if isinstance(value, float))
        ends = numbers[:1] + numbers[1:][-1:]
        values = ends if len(numbers) == len(axis.values) else axis.values
        axes.append([Setting(axis, value) for value in values])
    return islice(product(*axes), MOST_POINTS)
