"""Checks sheets, wide layouts, typed data and start times.

Each is taken out of its statement, which is left to describe the long table that they yield.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sclang import ir
from sclang.checker.data import check_data, check_labels, require_distinct
from sclang.checker.scope import Scope
from sclang.checker.starts import check_starts, has_starts, labelled_phases
from sclang.checker.typed import check_typed, is_typed
from sclang.diagnostics import Span, SpecError, layouts, names, values
from sclang.ir.labels import label_key, label_text
from sclang.ir.layouts import HEADING, SHEET, Layout, Stack
from sclang.syntax import tree
from sclang.vocabulary import library

_NOT_ROLES = ("", "missing", SHEET)


def check_laid_out(
    data: tree.Data, phases: Any, owner: library.Word, folder: Path, scope: Scope
) -> ir.Data:
    """`phases` is the study's statement of them, if it has one."""
    known = [*owner.words("optional")]
    known += [getattr(name, "text", "") for line in owner.every("roles") for name in line.values]
    roles = {_key(entry): entry.value for entry in data.roles if _key(entry) not in _NOT_ROLES}
    fields: dict[str, Any] = {}
    columns: dict[str, tree.Name] = {}
    if sheets := [entry for entry in data.roles if _key(entry) == SHEET]:
        fields["sheets"] = _sheets(sheets, scope)
    if any(map(is_typed, roles.values())):
        if data.file or sheets:
            span = next(filter(is_typed, roles.values())).span
            remedy = "name a column of the file, or type every role and name no file"
            raise SpecError(layouts.bad_layout(span, "typed values cannot go with a file", remedy))
        fields["typed"] = check_typed(roles, "time" in known, scope)
        columns = {own.name: tree.Name(own.span, own.name, True) for own in fields["typed"]}
    elif stacks := _stacks(roles):
        fields["stacks"] = tuple(stacks.values())
        columns = {role: tree.Name(own.span, own.name, True) for role, own in stacks.items()}
    if has_starts(phases) and "phase" in known:
        fields["starts"] = check_starts(phases, {**roles, **columns}, scope)
        free = _free_name("phase", [*roles.values(), *(entry.value for entry in phases.entries)])
        columns["phase"] = tree.Name(phases.keyword.span, free, True)
    entries = [
        entry._replace(value=columns.get(_key(entry), entry.value))
        for entry in data.roles
        if _key(entry) != SHEET
    ]
    entries += [
        tree.Entry(tree.Name(column.span, role), column)
        for role, column in columns.items()
        if role not in roles
    ]
    checked = check_data(data._replace(roles=tuple(entries)), owner, folder, scope)
    return checked.model_copy(update={"layout": Layout(**fields)}) if fields else checked


def check_phases(table: tree.Table, has_data: bool) -> tree.Table:
    """Start times belong to the data's layout, and leave only the names of the phases here."""
    if not has_starts(table):
        return table
    if not has_data:
        remedy = "for a study to simulate, give `starts` in `schedule`"
        raise SpecError(names.misplaced(table.keyword.span, "start", "without `data`", remedy))
    return labelled_phases(table)


def _key(entry: tree.Entry) -> str:
    return entry.key.text if isinstance(entry.key, tree.Name) else ""


def _sheets(entries: list[tree.Entry], scope: Scope) -> tuple[str, ...]:
    if len(entries) > 1:
        raise SpecError(names.repeated(entries[1].key.span, "`sheet`", entries[0].key.span))
    labels = check_labels(entries[0].value, scope, "`sheet`")
    require_distinct((label, entries[0].value.span) for label in labels)
    return tuple(map(label_text, labels))


def _stacks(roles: dict[str, tree.Expression]) -> dict[str, Stack]:
    wide = [
        role
        for role, value in roles.items()
        if (isinstance(value, tree.Items) or getattr(value, "operator", None) == "..")
        and not _holds_columns(role)
    ]
    others = [value for role, value in roles.items() if role not in wide]
    stacks = {}
    for role in sorted(wide, key=lambda role: role != "outcome"):
        value = roles[role]
        is_range = isinstance(value, tree.Operation)
        parts = value.operands if isinstance(value, tree.Operation) else value.items  # type: ignore[union-attr]
        columns = tuple(_column(part, role) for part in parts)
        if not columns or (is_range and len(columns) != 2):
            example = "`[Ann, Bob]` or `Ann..Zoe`"
            raise SpecError(values.wrong_type(value.span, f"`{role}`", "some columns", example))
        if role == "outcome" or len(wide) == 1:
            _require_distinct(columns)
        name = _free_name(role, list(roles.values()))
        stacks[role] = Stack(
            role=role, name=name, columns=columns, is_range=is_range, span=value.span
        )
    if stacks and HEADING not in _names(others):
        raise SpecError(layouts.unused_headings(roles[wide[0]].span, wide[0]))
    return stacks


def _holds_columns(role: str) -> bool:
    return library.declares("role", role) and "columns" in library.word("role", role).words("holds")


def _column(written: tree.Expression, role: str) -> ir.Column:
    if not isinstance(written, tree.Name):
        raise SpecError(values.constant_for_column(written.span, f"each part of `{role}`"))
    return ir.Column(name=written.text, span=written.span)


def _require_distinct(columns: tuple[ir.Column, ...]) -> None:
    seen: dict[str, Span] = {}
    for column in columns:
        if (first := seen.setdefault(label_key(column.name), column.span)) is not column.span:
            raise SpecError(names.repeated(column.span, f"the column `{column.name}`", first))


def _free_name(role: str, written: list[tree.Expression]) -> str:
    """A new column is named after its role, unless that would hide one that is in use."""
    return f"{role} (derived)" if role in _names(written) else role


def _names(written: object) -> Iterator[str]:
    if isinstance(written, tree.Name):
        yield label_key(written.text)
    elif isinstance(written, tuple | list):
        for part in written:
            yield from _names(part)
