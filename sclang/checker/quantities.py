"""Arithmetic on numbers and columns, with its units."""

import math
from typing import NamedTuple

from sclang import ir
from sclang.checker.scope import Scope
from sclang.diagnostics import SpecError, names, syntax, values
from sclang.identification.settling import settle
from sclang.syntax import tree
from sclang.vocabulary.types import NUMERIC, Type

LONGEST_RANGE = 10_000
SECONDS_IN = {"s": 1.0, "min": 60.0, "h": 3600.0}
# A function of a column, and the power of time in what it gives.
COLUMN_FUNCTIONS = {"round": 0, "day_first": 0, "month_first": 0, "seconds": 1, "minutes": 1}
ARITHMETIC = ("+", "-", "*", "/", "^")


class Quantity(NamedTuple):
    value: ir.Value
    time_power: int = 0
    is_percent: bool = False


def check_number(written: tree.Expression, type_: Type, scope: Scope, what: str) -> ir.Value:
    """A number of a numeric type. Its range is judged once it is settled."""
    if type_.name == "occasion" and isinstance(written, tree.Text):
        example = "`12`; where times are dates, count days, with the study's first date as day 1"
        raise SpecError(values.wrong_type(written.span, what, "a number", example))
    found = check_quantity(written, scope, what, columns=type_.per_series)
    return conform(found, written, type_, what)


def conform(found: Quantity, written: tree.Expression, type_: Type, what: str) -> ir.Value:
    numeric = NUMERIC[type_.name]
    if numeric.is_duration and found.time_power != 1:
        number = f"{written.value:g}" if isinstance(written, tree.Number) else "10"
        raise SpecError(values.needs_duration(written.span, what, number))
    if not numeric.is_duration and (found.time_power or found.is_percent > numeric.takes_percent):
        raise SpecError(values.unwanted_unit(written.span, what, numeric.description))
    return found.value


def check_quantity(written: tree.Expression, scope: Scope, what: str, columns: bool) -> Quantity:
    match written:
        case tree.Number(value=value, unit=unit):
            value = value / 100 if unit == "%" else value * SECONDS_IN.get(unit or "", 1)
            if not math.isfinite(value):
                raise SpecError(values.not_finite(written.span))
            return Quantity(value, int(unit in SECONDS_IN), unit == "%")
        case tree.Name():
            return _named(written, scope, what, columns)
        case tree.Operation(operator=operator) if operator in ARITHMETIC:
            parts = [check_quantity(part, scope, what, columns) for part in written.operands]
            return _combined(written, parts)
        case tree.Call() if columns:
            return _column_function(written, scope, what)
        case tree.Unknown():
            raise SpecError(values.gap(written.span, what))
        case tree.Text() if columns:
            raise SpecError(values.constant_for_column(written.span, what))
    raise SpecError(values.wrong_type(written.span, what, "a number", "`12`, `20%` or `10 s`"))


def check_range(written: tree.Operation, scope: Scope, what: str) -> list[Quantity]:
    ends = [check_quantity(part, scope, what, columns=False) for part in written.operands]
    if len({end.time_power for end in ends}) > 1:
        raise SpecError(values.mixed_units(written.span, ".."))
    if len(ends) == 2 and (ends[0].time_power or ends[0].is_percent):
        raise SpecError(values.bad_range(written.span, "has units, so it needs a `step`"))
    low, high, step = [*(settle(end.value) for end in ends), 1.0][:3]
    if step <= 0 or high < low:
        raise SpecError(values.bad_range(written.span, "does not run upwards"))
    steps = (high - low) / step + 1e-9
    if steps >= LONGEST_RANGE:
        limit = f"{LONGEST_RANGE:,} values"
        raise SpecError(syntax.past_limit(written.span, "this range", limit, "take a larger step"))
    # Rounding keeps 0.1 + 2 * 0.1 at the 0.3 that a researcher would type.
    points = [float(f"{low + step * k:.12g}") for k in range(int(steps) + 1)]
    return [ends[0]._replace(value=0.0 if abs(p) < step * 1e-9 else p) for p in points]


def _named(name: tree.Name, scope: Scope, what: str, columns: bool) -> Quantity:
    definition = None if name.in_backticks else scope.find("let", name)
    if definition is None:
        if columns:
            return Quantity(ir.Column(name=name.text, span=name.span))
        raise SpecError(names.unknown(name.span, name.text, "constant", scope.visible("let")))
    assert isinstance(definition.statement, tree.Let)
    with scope.checking.expanding(definition, name.span):
        found = check_quantity(definition.statement.value, definition.scope, what, columns)
    constant = ir.Constant(name=name.text, value=found.value, time_power=found.time_power)
    return found._replace(value=constant)


def _combined(written: tree.Operation, parts: list[Quantity]) -> Quantity:
    operator, first, last = written.operator, parts[0].time_power, parts[-1].time_power
    if (operator in "+-" and first != last) or (operator == "^" and (first or last)):
        raise SpecError(values.mixed_units(written.span, operator))
    operands = tuple(part.value for part in parts)
    if operator == "-" and len(parts) == 1 and isinstance(operands[0], float):
        return parts[0]._replace(value=-operands[0])
    return Quantity(
        ir.Operation(operator=operator, operands=operands, span=written.span),
        {"*": first + last, "/": first - last}.get(operator, first),
        operator in "+-" and any(part.is_percent for part in parts),
    )


def _column_function(call: tree.Call, scope: Scope, what: str) -> Quantity:
    name = call.name.text
    if name not in COLUMN_FUNCTIONS:
        raise SpecError(names.unknown(call.name.span, name, "column function", COLUMN_FUNCTIONS))
    shape = values.wrong_type(call.span, f"`{name}`", "given one column", f"`{name}(session)`")
    if len(call.arguments) != 1 or call.arguments[0].name:
        raise SpecError(shape)
    inner = check_quantity(call.arguments[0].value, scope, what, columns=True)
    if inner.time_power or (name.endswith("_first") and not isinstance(inner.value, ir.Column)):
        raise SpecError(shape)
    operation = ir.Operation(operator=name, operands=(inner.value,), span=call.span)
    return Quantity(operation, COLUMN_FUNCTIONS[name])
