"""A checked program: what was done in each study, and what is wanted from it."""

from typing import Final, Literal

from sclang.diagnostics import NOWHERE, Span
from sclang.ir.values import Assumption, Binding, Call, Choice, Node, Reference, Value, lookup

FORMAT: Final = 1
DEFAULT_RECORDING = Call(kind="recording", name="score")


class Data(Node):
    """`file` starts from the folder of the program. With no file, the caller gives the table."""

    file: str | None
    roles: tuple[Binding, ...]
    filters: tuple[Value, ...] = ()
    missing: tuple[str | float, ...] = ()
    span: Span = NOWHERE


class Axis(Node):
    """One dimension of a sweep, and the kind of thing that it replaces."""

    name: str
    replaces: Literal["constant", "argument", "entry", "given"]
    values: tuple[Value, ...]
    span: Span = NOWHERE


class Request(Node):
    """An `estimate`, `check`, `power` or `sensitivity` statement."""

    name: str
    keyword: str
    target: Call | Reference
    given: tuple[Assumption, ...] = ()
    over: tuple[Axis, ...] = ()
    span: Span = NOWHERE


class Study(Node):
    """A `study` or a `synthesis`. Each role in `phases` is bound to a list of labels."""

    name: str
    keyword: Literal["study", "synthesis"] = "study"
    design: Call | None = None
    data: Data | None = None
    phases: tuple[Binding, ...] = ()
    recording: Call | Choice | None = None
    improvement: Value = None
    assignment: Call | Choice | None = None
    times: tuple[Binding, ...] = ()
    requests: tuple[Request, ...] = ()
    span: Span = NOWHERE

    def has(self, role: str) -> bool:
        return self.data is not None and lookup(self.data.roles, role) is not None

    def role(self, name: str) -> Binding:
        assert self.data is not None
        return next(binding for binding in self.data.roles if binding.name == name)


class Program(Node):
    format: Literal[1] = FORMAT
    studies: tuple[Study, ...]

    def find(self, reference: Reference) -> tuple[Study, Request]:
        study = next(study for study in self.studies if study.name == reference.study)
        return study, next(found for found in study.requests if found.name == reference.name)
