"""A spec as written: nothing in it has been checked."""

from typing import NamedTuple

from sclang.diagnostics import Span


class Name(NamedTuple):
    span: Span
    text: str
    in_backticks: bool = False


class Number(NamedTuple):
    span: Span
    value: float
    unit: str | None


class Text(NamedTuple):
    span: Span
    value: str


class Unknown(NamedTuple):
    span: Span


class Member(NamedTuple):
    span: Span
    owner: Name
    name: Name


class Items(NamedTuple):
    span: Span
    items: tuple[Expression, ...]


class Argument(NamedTuple):
    name: Name | None
    value: Expression


class Call(NamedTuple):
    span: Span
    name: Name
    arguments: tuple[Argument, ...]


class Operation(NamedTuple):
    """An operator and its operands. `a < b < c` is two comparisons joined by `and`."""

    span: Span
    operator: str
    operands: tuple[Expression, ...]


type Expression = Name | Number | Text | Unknown | Member | Items | Call | Operation


class Entry(NamedTuple):
    key: Expression
    value: Expression


class Use(NamedTuple):
    path: Text


class Let(NamedTuple):
    name: Name
    value: Expression


class Setting(NamedTuple):
    """`design reversal`; or, with `cases`, `recording by column { ... }`."""

    keyword: Name
    value: Expression
    cases: tuple[Entry, ...] | None = None


class Table(NamedTuple):
    keyword: Name
    entries: tuple[Entry, ...]


class Data(NamedTuple):
    keyword: Name
    file: Text | None
    roles: tuple[Entry, ...]
    filters: tuple[Expression, ...]


class Clause(NamedTuple):
    keyword: Name
    value: Expression
    level: Expression | None


class Model(NamedTuple):
    name: Name
    clauses: tuple[Clause, ...]


class Assume(NamedTuple):
    name: Name
    claims: tuple[Expression, ...]


class Result(NamedTuple):
    keyword: Name
    name: Name
    value: Expression
    given: tuple[Expression, ...]
    over: tuple[Entry, ...]


class Block(NamedTuple):
    keyword: Name
    name: Name
    statements: tuple[Statement, ...]


class Parameter(NamedTuple):
    name: Name
    type: Expression
    default: Expression | None


class Property(NamedTuple):
    name: Name
    values: tuple[Expression, ...]
    when: Expression | None
    given: tuple[Expression, ...]


class Declaration(NamedTuple):
    keyword: Name
    name: Name
    parameters: tuple[Parameter, ...]
    members: tuple[Property | Let, ...]


type Statement = Use | Let | Setting | Table | Data | Model | Assume | Result | Block | Declaration
