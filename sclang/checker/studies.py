"""Checks what a `study` says was done: its design, data, phases, recording and times."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sclang import ir
from sclang.checker.arguments import check_call, check_value
from sclang.checker.data import check_data, check_labels, named_entries, require_distinct
from sclang.checker.scope import Scope
from sclang.diagnostics import Span, SpecError, names
from sclang.diagnostics.phrases import code_list
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.types import Type

DIRECTION = Type("one_of", ("increase", "decrease"))
PHASES_EXAMPLE = 'phases { baseline = "A"; treatment = "B" }'


def check_study(block: tree.Block, folder: Path, scope: Scope) -> tuple[ir.Study, bool]:
    """The study without its results, and whether every statement of it could be checked."""
    statements = _described_once(block, scope)
    fields: dict[str, Any] = {}
    checkers: dict[str, Callable[[Any], object]] = {
        "design": lambda setting: _design(setting, scope),
        "data": lambda data: check_data(data, _owner(block, statements, fields), folder, scope),
        "phases": lambda table: _phases(table, scope),
        "recording": lambda setting: _per_label(setting, Type("recording"), scope),
        "improvement": lambda setting: _per_label(setting, DIRECTION, scope),
        "assignment": lambda setting: _per_label(setting, Type("scheme"), scope),
        "times": lambda table: _numbers(table, {"A": "occasion", "B": "occasion"}, scope),
    }
    if block.keyword.text == "synthesis":
        checkers = {"data": checkers["data"]}
    for keyword, checker in checkers.items():
        if keyword in statements:
            with scope.log.catching():
                fields[keyword] = checker(statements[keyword])
    for keyword in statements.keys() - checkers.keys():
        span = statements[keyword].keyword.span
        remedy = f"remove it; what can be stated here is {code_list(checkers)}"
        scope.log.add(names.misplaced(span, keyword, f"in this {block.keyword.text}", remedy))
    complete = len(fields) == len(statements)
    if "data" in fields and "phases" in checkers and "phases" not in statements:
        span = statements["data"].keyword.span
        scope.log.add(names.missing_statement(span, "`data`", "phases", PHASES_EXAMPLE))
        complete = False
    fields |= {"name": block.name.text, "keyword": block.keyword.text, "span": block.name.span}
    return ir.Study(**fields), complete


def _described_once(
    block: tree.Block, scope: Scope
) -> dict[str, tree.Setting | tree.Table | tree.Data]:
    found: dict[str, tree.Setting | tree.Table | tree.Data] = {}
    for statement in block.statements:
        if isinstance(statement, tree.Setting | tree.Table | tree.Data):
            keyword = statement.keyword
            if (first := found.setdefault(keyword.text, statement)) is not statement:
                scope.log.add(names.repeated(keyword.span, f"`{keyword.text}`", first.keyword.span))
    return found


def _design(setting: tree.Setting, scope: Scope) -> ir.Call:
    if setting.cases is not None:
        remedy = "give each design a study of its own, and choose its rows with `where`"
        raise SpecError(names.misplaced(setting.keyword.span, "by", "with `design`", remedy))
    return check_call(setting.value, "design", scope)


def _owner(block: tree.Block, statements: dict[str, Any], fields: dict[str, Any]) -> library.Word:
    """The word that declares which roles the data have."""
    if block.keyword.text == "synthesis":
        return library.word("options", "synthesis")
    if "design" in fields:
        return library.word("design", fields["design"].name)
    if "design" in statements:
        raise SpecError
    span, example = statements["data"].keyword.span, "design multiple_baseline"
    raise SpecError(names.missing_statement(span, "`data`", "design", example))


def _phases(table: tree.Table, scope: Scope) -> tuple[ir.Binding, ...]:
    roles = ("baseline", "treatment", "ignore")
    bindings = []
    labels: list[tuple[str | float, Span]] = []
    for name, written in named_entries(table.entries, roles, "phase role", scope):
        with scope.log.catching():
            listed = check_labels(written, scope, f"`{name.text}`")
            labels += [(label, written.span) for label in listed]
            value = ir.Items(items=tuple(listed))
            bindings.append(ir.Binding(name=name.text, value=value, span=table.keyword.span))
    if len(bindings) < len(table.entries):
        raise SpecError
    if absent := [role for role in roles[:2] if ir.lookup(bindings, role) is None]:
        raise SpecError(names.missing_entries(table.keyword.span, "phases", absent, '"LABEL"'))
    require_distinct(labels)
    return tuple(sorted(bindings, key=lambda binding: roles.index(binding.name)))


def _per_label(setting: tree.Setting, type_: Type, scope: Scope) -> ir.Value:
    """One value for the study, or one for each label of a column."""
    what = f"`{setting.keyword.text}`"
    if setting.cases is None:
        return check_value(setting.value, type_, scope, what)
    column = check_value(setting.value, Type("column"), scope, f"what follows {what[:-1]} by`")
    assert isinstance(column, ir.Column)
    cases: list[tuple[str | float, ir.Value, Span]] = []
    checked = 0
    for key, written in setting.cases:
        with scope.log.catching():
            value = check_value(written, type_, scope, what)
            cases += [(label, value, key.span) for label in check_labels(key, scope, "this label")]
            checked += 1
    if checked < len(setting.cases):
        raise SpecError
    if not cases:
        raise SpecError(names.missing_entries(column.span, what[1:-1], ['"LABEL"'], "..."))
    require_distinct((label, span) for label, _, span in cases)
    pairs = tuple((label, value) for label, value, _ in cases)
    return ir.Choice(column=column, cases=pairs, span=setting.keyword.span)


def _numbers(table: tree.Table, types: dict[str, str], scope: Scope) -> tuple[ir.Binding, ...]:
    bindings = []
    for name, written in named_entries(table.entries, list(types), "time", scope):
        with scope.log.catching():
            value = check_value(written, Type(types[name.text]), scope, f"`{name.text}`")
            bindings.append(ir.Binding(name=name.text, value=value, span=written.span))
    if len(bindings) < len(table.entries):
        raise SpecError
    return tuple(sorted(bindings, key=lambda binding: binding.name))
