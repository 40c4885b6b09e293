"""Checks phases that are given by when they start: `start(treatment, "Ann") = 6`."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from sclang import ir
from sclang.checker.arguments import check_value
from sclang.checker.quantities import check_quantity, conform
from sclang.checker.scope import Scope
from sclang.diagnostics import SpecError, layouts, names, values
from sclang.identification.settling import settle
from sclang.ir.layouts import SERIES_ROLES, Start
from sclang.syntax import tree
from sclang.vocabulary.types import Type

PHASES = (*ir.LABELLINGS["phases"], "ignore")
_EXAMPLE = '`start(treatment) = 6` or `start(treatment, "Ann") = 6`'


def has_starts(table: Any) -> bool:
    return table is not None and any(isinstance(entry.key, tree.Call) for entry in table.entries)


def labelled_phases(table: tree.Table) -> tree.Table:
    """The statement that goes with the column of phases that start times yield."""
    span = table.keyword.span
    started = {_phase(entry.key) for entry in table.entries}
    return table._replace(
        entries=tuple(
            tree.Entry(tree.Name(span, phase), tree.Text(span, phase))
            for phase in PHASES
            if phase != "ignore" or phase in started
        )
    )


def check_starts(
    table: tree.Table, roles: Mapping[str, tree.Expression], scope: Scope
) -> tuple[Start, ...]:
    span = table.keyword.span
    if "phase" in roles:
        remedy = "remove the role `phase`, or list its labels in `phases`"
        raise SpecError(names.misplaced(span, "start", "together with the role `phase`", remedy))
    if "time" not in roles:
        raise SpecError(names.needs_role(span, "start", "time"))
    starts = []
    for key, written in table.entries:
        with scope.log.catching():
            starts.append(_start(key, written, roles, scope))
    if len(starts) < len(table.entries):
        raise SpecError
    if all(start.phase != "treatment" for start in starts):
        raise SpecError(names.missing_entries(span, "phases", ["start(treatment)"], "TIME"))
    return tuple(starts)


def _phase(key: tree.Expression) -> str | None:
    if isinstance(key, tree.Call) and key.name.text == "start" and key.arguments:
        name, value = key.arguments[0]
        if name is None and isinstance(value, tree.Name):
            return value.text
    return None


def _start(
    key: Any, written: tree.Expression, roles: Mapping[str, tree.Expression], scope: Scope
) -> Start:
    if (phase := _phase(key)) is None:
        what = "with start times, every entry of `phases`"
        raise SpecError(values.wrong_type(key.span, what, "a start", _EXAMPLE))
    if phase not in PHASES:
        raise SpecError(names.unknown(key.arguments[0].value.span, phase, "phase", PHASES))
    of: dict[str, ir.Binding] = {}
    for name, value in key.arguments[1:]:
        role = name.text if name else "case"
        if role not in SERIES_ROLES:
            raise SpecError(values.unknown_argument(name.span, "start", role, SERIES_ROLES))
        if role not in roles:
            raise SpecError(names.needs_role(value.span, "start", role))
        if role in of:
            raise SpecError(names.repeated(value.span, f"`{role}`", of[role].span))
        labels = settle(check_value(value, Type("label", list=True), scope, f"the {role}"))
        of[role] = ir.Binding(name=role, value=labels, span=value.span)
    listed = written.items if isinstance(written, tree.Items) and written.items else (written,)
    times = ir.Items(items=tuple(_time(part, scope) for part in listed))
    return Start(phase=phase, of=tuple(of.values()), times=times, span=key.span)


def _time(written: tree.Expression, scope: Scope) -> ir.Value:
    if not isinstance(written, tree.Text):
        found = check_quantity(written, scope, "a start", columns=True)
        return conform(found, written, Type("score"), "a start")
    try:
        return date.fromisoformat(written.value).isoformat()
    except ValueError:
        remedy = 'write a number without quotes, or a date as "2024-01-31"'
        raise SpecError(layouts.bad_start(written.span, "this is not a date", remedy)) from None
