"""A checked program: what was done in each study, and what is wanted from it."""

from typing import Final, Literal

from sclang.diagnostics import NOWHERE, Span
from sclang.ir.layouts import Layout
from sclang.ir.values import (
    Assumption,
    Binding,
    Call,
    Choice,
    Many,
    Node,
    Parameter,
    Reference,
    Value,
    lookup,
)

FORMAT: Final = 1
DEFAULT_RECORDING = Call(kind="recording", name="score")
SIMULATED_ROLES = ("case", "time", "phase", "outcome")
# The statements that sort a column's labels into two sides. Each may also `ignore` some.
LABELLINGS = {
    "phases": ("baseline", "treatment"),
    "groups": ("control", "treatment"),
    "periods": ("before", "after"),
}


class Data(Node):
    """`file` starts from the folder of the program. With no file, the caller gives the table."""

    file: str | None = None
    roles: Many[Binding] = ()
    filters: Many[Value] = ()
    missing: Many[str | float] = ()
    layout: Layout | None = None
    span: Span = NOWHERE


class Axis(Node):
    """One dimension of a sweep. The checker fills in the kind of thing that it `replaces`."""

    name: str
    replaces: Literal["constant", "argument", "time", "schedule", "population", "given"] = (
        "argument"
    )
    parameter: Parameter | None = None
    values: Many[Value]
    span: Span = NOWHERE


class Request(Node):
    """An `estimate`, `check`, `power` or `sensitivity` statement."""

    name: str
    keyword: Literal["estimate", "check", "power", "sensitivity"] = "estimate"
    target: Call | Reference
    given: Many[Assumption] = ()
    over: Many[Axis] = ()
    span: Span = NOWHERE


class Study(Node):
    """A `study` or a `synthesis`. Each role in a labelling is bound to a list of labels."""

    name: str
    keyword: Literal["study", "synthesis"] = "study"
    design: Call | None = None
    data: Data | None = None
    phases: Many[Binding] = ()
    groups: Many[Binding] = ()
    periods: Many[Binding] = ()
    recording: Call | Choice | None = None
    improvement: Value = None
    assignment: Call | Choice | None = None
    times: Many[Binding] = ()
    schedule: Call | None = None
    population: Many[Parameter] = ()
    variances: Many[Parameter] = ()
    requests: Many[Request] = ()
    span: Span = NOWHERE

    def has(self, role: str) -> bool:
        """Whether the data have that role; without data, whether simulated data would."""
        if self.data is not None:
            return lookup(self.data.roles, role) is not None
        if self.schedule is None:
            return False
        entry = {"cluster": "clusters", "series": "series"}.get(role)
        return bool(self.schedule.get(entry)) if entry else role in SIMULATED_ROLES

    @property
    def has_streams(self) -> bool:
        return any("duration" in own.name or "interim" in own.name for own in self.population)

    @property
    def states_population(self) -> bool:
        """Whether the population stands alone, and does not merely amend a fitted model."""
        return self.has_streams or any(own.name == "var(error)" for own in self.population)

    def scheduling(self, entry: Binding) -> Study:
        schedule = self.schedule or Call(kind="options", name="schedule", span=entry.span)
        entries = (*(own for own in schedule.arguments if own.name != entry.name), entry)
        return self.model_copy(
            update={"schedule": schedule.model_copy(update={"arguments": entries})}
        )

    def populating(self, entry: Parameter) -> Study:
        entries = {own.name: own for own in (*self.population, entry)}
        return self.model_copy(update={"population": tuple(entries.values())})

    def role(self, name: str) -> Binding:
        assert self.data is not None
        return next(binding for binding in self.data.roles if binding.name == name)


class Program(Node):
    """Studies, and the results that are wanted from them."""

    format: Literal[1] = FORMAT
    studies: Many[Study]

    def find(self, reference: Reference) -> tuple[Study, Request]:
        study = next(study for study in self.studies if study.name == reference.study)
        return study, next(found for found in study.requests if found.name == reference.name)
