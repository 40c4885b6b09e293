"""Works out a spec's expressions on the rows of a table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log, SpecError, data
from sclang.diagnostics.phrases import counted
from sclang.ir.labels import label_key, label_text
from sclang.ir.spelling import spell
from sclang.tables.labels import blank, read_labels
from sclang.tables.numbers import read_numbers
from sclang.tables.table import Table
lazy from sclang.tables.dates import read_days

_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("+", 2): np.add,
    ("-", 2): np.subtract,
    ("*", 2): np.multiply,
    ("/", 2): np.divide,
    ("^", 2): np.power,
    ("+", 1): np.positive,
    ("-", 1): np.negative,
    ("round", 1): lambda numbers: np.floor(numbers + 0.5),
    ("seconds", 1): np.positive,
    ("minutes", 1): lambda minutes: 60 * minutes,
}
_ORDERINGS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
DATE_ORDERS = ("day_first", "month_first")


def columns_in(value: object) -> list[ir.Column]:
    return [node for node in ir.walk(value) if isinstance(node, ir.Column)]


def numbers(table: Table, value: ir.Value) -> NDArray[np.float64]:
    if isinstance(value, ir.Column):
        return read_numbers(table, value)
    if not isinstance(value, ir.Operation):
        return np.full(len(table), value, float)
    if value.operator in DATE_ORDERS:
        return read_days(table, columns_in(value)[0], value.operator)
    operands = [numbers(table, operand) for operand in value.operands]
    with np.errstate(all="ignore"):
        found = _FUNCTIONS[value.operator, len(operands)](*operands)
    if (undefined := ~np.isfinite(found) & np.isfinite(np.array(operands)).all(axis=0)).any():
        raise SpecError(data.not_computable(value.span, table.place(undefined)))
    return found


def wanted_rows(table: Table, declared: ir.Data) -> Table:
    """The rows that meet every `where`, less those that have nothing in any role."""
    table = replace(table, missing=table.missing | set(map(label_key, declared.missing)))
    if not len(table):
        raise SpecError(data.no_rows(declared.span, table.place(), filtered=False))
    derived = "phase" if declared.layout and declared.layout.starts else None
    columns = columns_in(tuple(role for role in declared.roles if role.name != derived))
    whole = table = _without_padding(table, [c for c in columns if not table.is_added(c)])
    log = Log()
    for condition in declared.filters:
        with log.catching():
            table = filtered(table, condition, whole)
    log.raise_if_failed()
    if not len(table):
        raise SpecError(data.no_rows(declared.span, table.place(), bool(declared.filters)))
    return table


def filtered(table: Table, condition: ir.Value, whole: Table) -> Table:
    """A label that the condition names must be somewhere in `whole`."""
    failing = ~_holds(table, condition, whole)
    return table.set_aside(failing, "filtered", f"they fail `where {spell(condition)}`")


def _without_padding(table: Table, columns: list[ir.Column]) -> Table:
    empty = np.arange(len(table))
    for column in columns:
        if not len(empty := empty[blank(table.whole_column(column)[table.rows[empty]])]):
            return table
    table.note(f"Left out: {counted(len(empty), 'row')} with nothing in the columns that are used.")
    return table.set_aside(empty, "padding", "nothing in the columns that are used")


def _holds(table: Table, condition: Any, whole: Table) -> NDArray[np.bool_]:
    """The right side of `and` is read only on rows that meet the left."""
    operator, operands = condition.operator, condition.operands
    if operator == "not":
        return ~_holds(table, operands[0], whole)
    if operator in ("and", "or"):
        holds = _holds(table, operands[0], whole)
        undecided = holds.copy() if operator == "and" else ~holds
        holds[undecided] = _holds(table.take(undecided), operands[1], whole)
        return holds
    if operator in _ORDERINGS:
        return _ORDERINGS[operator](*(numbers(table, operand) for operand in operands))
    left, right = operands if columns_in(operands[0]) else operands[::-1]
    return _matches(table, left, right, whole) ^ (operator in ("!=", "not in"))


def _matches(table: Table, left: ir.Value, right: Any, whole: Table) -> NDArray[np.bool_]:
    listed: Any = right.items if isinstance(right, ir.Items) else (right,)
    if isinstance(left, ir.Column) and isinstance(right, ir.Column):
        sides = [read_labels(table, side) for side in (left, right)]
        keys = [np.array([*map(label_key, side.names), ""])[side.codes] for side in sides]
        return keys[0] == keys[1]
    if not isinstance(left, ir.Column) or columns_in(right):
        return np.any([numbers(table, left) == numbers(table, item) for item in listed], axis=0)
    everywhere = read_labels(whole, left)
    wants_blank = any(label_key(label) in table.missing for label in listed)
    for label in listed:
        # A misspelt label would keep or drop the wrong rows in silence. Ranges may have holes.
        checked = label_key(label) not in table.missing and (
            isinstance(label, str) or len(listed) == 1
        )
        if checked and not everywhere.positions(label):
            place = table.place(column=left)
            raise SpecError(
                data.absent_label(left.span, place, label_text(label), everywhere.names)
            )
    labels = everywhere if table is whole else read_labels(table, left)
    return (labels.recode([listed]) == 0) | (wants_blank & (labels.codes < 0))
