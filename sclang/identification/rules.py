"""Evaluates the expressions in an estimand's declaration."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sclang import ir
from sclang.syntax import tree
from sclang.vocabulary.library import Word


class Invocation(NamedTuple):
    """A call of a function in `sclang.routines`, on values and on other invocations."""

    routine: str
    arguments: tuple[Any, ...]


class Deferred(NamedTuple):
    """An analysis, and its true value, to be run on simulated data and not on the real."""

    answer: Invocation
    truth: Invocation | None


def _opposite(direction: str | None) -> str | None:
    return {"increase": "decrease", "decrease": "increase"}.get(direction or "")


def _difference(left: float | None, right: float | None) -> float | None:
    return None if left is None or right is None else left - right


def _name(value: object) -> object:
    return value.name if isinstance(value, ir.Call) else value


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "==": lambda left, right: _name(left) == right,
    "!=": lambda left, right: _name(left) != right,
    "in": lambda left, right: _name(left) in right,
    "not in": lambda left, right: _name(left) not in right,
    "not": lambda value: not value,
    "-": _difference,
    "either": lambda *choices: next((value for value in choices if value is not None), None),
    "opposite": _opposite,
    "has": lambda study, *roles: any(map(study.has, roles)),
    "has_term": lambda model, *terms: model is not None and model.formula.uses(*terms),
    "has_errors": lambda model, errors: model.formula.errors.name == errors,
    "shares": lambda recording: (
        recording.get("scale") in ("proportion", "percent") or recording.get("count") is not None
    ),
    "has_truth": lambda call: call.hosted.estimand.true_value is not None,
    "rehearsal": lambda result: Deferred(result.invocation, result.truth),
    "truths_of": lambda results: tuple(result.truth for result in results),
    "blueprints": lambda result: tuple(source.blueprint for source in result.sources),
    "settings_of": lambda result: tuple(
        (source.study.schedule, source.study.population) for source in result.sources
    ),
    "names_of": lambda results: tuple(result.label for result in results),
    "type_of": lambda results: results[0].type if results else None,
}


class Evaluation:
    """A name means an argument or a fact of the study, or else a `let`, or else itself."""

    def __init__(self, word: Word, names: dict[str, Any]) -> None:
        self.word = word
        self.names = {"true": True, "false": False, "none": None, **names}
        self.read: set[str] = set()

    def applicable(self, name: str) -> list[tree.Property]:
        """The properties of that name whose conditions hold."""
        return [p for p in self.word.every(name) if p.when is None or self.value(p.when)]

    def last(self, name: str, default: Any = None) -> Any:
        found = self.applicable(name)
        return self.value(found[-1].values[0]) if found else default

    def value(self, written: tree.Expression) -> Any:
        match written:
            case tree.Name(text=name):
                self.read.add(name)
                if name in self.names:
                    return self.names[name]
                return self.value(self.word.lets[name]) if name in self.word.lets else name
            case tree.Number() | tree.Text():
                return written.value
            case tree.Member():
                owner, name = self.value(written.owner), written.name.text
                return owner.get(name) if isinstance(owner, ir.Call) else getattr(owner, name)
            case tree.Items():
                return tuple(map(self.value, written.items))
            case tree.Operation(operator="and"):
                return all(map(self.value, written.operands))
            case tree.Operation(operator="or"):
                return any(map(self.value, written.operands))
            case tree.Operation():
                return FUNCTIONS[written.operator](*map(self.value, written.operands))
        assert isinstance(written, tree.Call)
        if written.name.text == "if":  # Only the chosen side counts as read.
            test, chosen, otherwise = (argument.value for argument in written.arguments)
            return self.value(chosen if self.value(test) else otherwise)
        name, arguments = written.name.text, self.arguments(written)
        if name == "chosen":  # The last property of that name whose condition holds.
            return self.last(*arguments)
        return Invocation(name, arguments) if "." in name else FUNCTIONS[name](*arguments)

    def arguments(self, call: tree.Call) -> tuple[Any, ...]:
        return tuple(self.value(argument.value) for argument in call.arguments)
