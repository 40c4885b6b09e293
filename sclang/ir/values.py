"""Checked values. Units are resolved: durations are in seconds, and 20% is 0.2."""

from __future__ import annotations  # pydantic cannot put a forward reference into `Many`.

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast, Field

from sclang.diagnostics import NOWHERE, Span

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

T = TypeVar("T")
# Validation stops at a list's first mistake, or a long one would take long to refuse.
Many = Annotated[tuple[T, ...], FailFast()]


class _BuiltOnTrust(ModelMetaclass):
    """Calling a node's class skips validation; `model_validate_json` does not.

    The checker has validated what it builds, and compiling the validators would add a quarter
    to the time of a whole run.
    """

    def __call__(cls: Any, **fields: Any) -> Any:
        return cls.model_construct(**fields)


class Node(BaseModel, metaclass=_BuiltOnTrust):
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="constants"
    )


class Column(Node):
    """A column of the study's data."""

    node: Literal["column"] = "column"
    name: str
    span: Span = NOWHERE


class Constant(Node):
    """A use of a `let`. It keeps its name so that a sweep can replace its value.

    For a number, `time_power` is 1 if it is a duration and 0 if it is plain.
    """

    node: Literal["constant"] = "constant"
    name: str
    value: Value
    time_power: int | None = None


class Operation(Node):
    """An operator, or a function of columns such as `round`."""

    node: Literal["operation"] = "operation"
    operator: str
    operands: Many[Value]
    span: Span = NOWHERE


class Binding(Node):
    """An argument, a data role or a table entry."""

    name: str
    value: Value
    span: Span = NOWHERE  # A default has none.


class Call(Node):
    """A word of the library. The checker fills in its `kind` and all its arguments, in order."""

    node: Literal["call"] = "call"
    kind: str = ""
    name: str
    arguments: Many[Binding] = ()
    span: Span = NOWHERE

    def get(self, name: str) -> Any:
        return lookup(self.arguments, name)


INDEPENDENT = Call(kind="errors", name="independent")


class Choice(Node):
    """A value that depends on a column's label, as in `recording by`."""

    node: Literal["choice"] = "choice"
    column: Column
    cases: Many[tuple[str | float, Value]]
    span: Span = NOWHERE


class Factor(Node):
    """A term of the library, such as `trend`, or a column."""

    name: str
    power: int = 1
    is_column: bool = False


class Term(Node):
    """A product of factors, in a standard order. The level has none."""

    factors: Many[Factor] = ()


class Facet(Node):
    """The object or a facet of a reliability study, and those that it is nested within."""

    node: Literal["facet"] = "facet"
    name: str
    within: Many[str] = ()
    span: Span = NOWHERE


class Sum(Node):
    """Terms over facets, such as `rater:day`, each with a weight. The term "" is a constant."""

    node: Literal["sum"] = "sum"
    parts: Many[tuple[str, Value]]
    of_variances: bool = False
    span: Span = NOWHERE


class Formula(Node):
    """Terms are in a standard order, and random levels run from the outermost inwards.

    A model of a reliability study has only random terms `over_facets`.
    """

    node: Literal["formula"] = "formula"
    fixed: Many[Term] = ()
    random: Many[tuple[str, tuple[Term, ...]]] = ()
    errors: Call = INDEPENDENT
    decay: Value = None
    over_facets: Many[str] = ()
    span: Span = NOWHERE

    @property
    def factors(self) -> tuple[Factor, ...]:
        terms = [*self.fixed, *(*terms for _, terms in self.random)]
        return tuple(dict.fromkeys(*term.factors for term in terms))

    def uses(self, *names: str) -> bool:
        return any(factor.name in names and not factor.is_column for factor in self.factors)


class Parameter(Node):
    """An entry of a `population` or of `variances`. `type` names the type of its value.

    A fixed effect has one term. A variance or covariance of terms has two, and a `level`.
    """

    name: str
    type: str = ""
    terms: Many[Term] = ()
    level: str | None = None
    value: Value = None
    span: Span = NOWHERE


class Model(Node):
    """A named formula."""

    node: Literal["model"] = "model"
    name: str
    formula: Formula


class Reference(Node):
    """A named result."""

    node: Literal["reference"] = "reference"
    study: str
    name: str


class Unknown(Node):
    """`?`: solve for this."""

    node: Literal["unknown"] = "unknown"


class Claim(Node):
    """`unchanged(mean_duration)` holds; or a quantity such as `mean_duration` has a limit.

    A claim on variances compares the `Sum` in its subject with the `Sum` that is its limit.
    """

    subject: Call
    relation: Literal["holds", "<=", ">=", "=="] = "holds"
    limit: Value = None
    span: Span = NOWHERE


class Assumption(Node):
    """An `assume` block, or a bare claim with no name."""

    node: Literal["assumption"] = "assumption"
    name: str | None = None
    claims: Many[Claim]


class Items(Node):
    """A list."""

    node: Literal["items"] = "items"
    items: Many[Value]


_Compound = (
    Column
    | Constant
    | Operation
    | Call
    | Choice
    | Facet
    | Sum
    | Formula
    | Model
    | Reference
    | Unknown
    | Assumption
    | Items
)
Value = bool | float | str | Annotated[_Compound, Field(discriminator="node")] | None


def lookup(bindings: Iterable[Binding], name: str) -> Any:
    """The value bound to `name`, or None."""
    for binding in bindings:
        if binding.name == name:
            return binding.value
    return None


def walk(value: object) -> Iterator[Node]:
    """Every node in `value`, outermost first."""
    pending: list[Any] = [value]
    while pending:
        kind = type(part := pending.pop())
        if type(kind) is _BuiltOnTrust:
            yield part
            pending += reversed(part.__dict__.values())
        elif kind is not Span and issubclass(kind, tuple):
            pending += part[::-1]
