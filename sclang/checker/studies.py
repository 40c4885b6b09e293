"""Checks what a `study` says was done: its design, data, phases, recording and times."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sclang import ir
from sclang.checker.arguments import check_call, check_value
from sclang.checker.data import check_labels, named_entries, require_distinct
from sclang.checker.facets import require_sound_facets
from sclang.checker.layouts import check_laid_out, check_phases
from sclang.checker.populations import check_population
from sclang.checker.scope import Scope
from sclang.checker.variances import check_variances
from sclang.diagnostics import Span, SpecError, names
from sclang.diagnostics.phrases import code_list
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.types import Type

DIRECTION = Type("one_of", ("increase", "decrease"))
EXAMPLES = {
    "design": "design multiple_baseline",
    "facets": "design generalizability(object = class, facets = [rater, day])",
    "phases": 'phases { baseline = "A"; treatment = "B" }',
    "groups": 'groups { control = "waitlist"; treatment = "tutoring" }',
    "periods": 'periods { before = "fall"; after = "spring" }',
}


def check_study(block: tree.Block, folder: Path, scope: Scope) -> tuple[ir.Study, bool]:
    """The study without its results, and whether every statement of it could be checked."""
    statements = _described_once(block, scope)
    fields: dict[str, Any] = {}
    owner = library.word("options", "synthesis") if block.keyword.text == "synthesis" else None
    if owner is None and "design" in statements:
        with scope.log.catching():
            fields["design"] = scope.design = _design(statements["design"], scope)
            owner = library.word("design", fields["design"].name)
    phases, has_data = statements.get("phases"), "data" in statements
    checkers: dict[str, Callable[[Any], object]] = {
        "data": lambda data: check_laid_out(data, phases, owner, folder, scope) if owner else None,
        **dict.fromkeys(ir.LABELLINGS, lambda table: _labelling(table, scope)),
        "phases": lambda table: _labelling(check_phases(table, has_data), scope),
        "recording": lambda setting: _per_label(setting, Type("recording"), scope),
        "improvement": lambda setting: _per_label(setting, DIRECTION, scope),
        "assignment": lambda setting: _per_label(setting, Type("scheme"), scope),
        "times": lambda table: _numbers(table, {"A": "occasion", "B": "occasion"}, scope),
        "schedule": lambda table: _schedule(table, scope),
        "population": lambda table: check_population(table, scope),
        "variances": lambda table: check_variances(table, statements.get("data"), scope),
    }
    allowed = ["data", *owner.words("statements")] if owner else list(checkers)
    for keyword, statement in statements.items():
        if keyword in allowed:
            with scope.log.catching():
                fields[keyword] = checkers[keyword](statement)
        elif keyword != "design" or block.keyword.text == "synthesis":
            where = f"with `design {owner.name}`" if owner and owner.kind == "design" else "here"
            remedy = f"remove it; what can be stated is {code_list(allowed)}"
            scope.log.add(names.misplaced(statement.keyword.span, keyword, where, remedy))
    needed = (
        owner.words("needs") * ("data" in statements) if owner else ["design"] * bool(statements)
    )
    for keyword in (keyword for keyword in needed if keyword not in statements):
        needer = (statements.get("data") or next(iter(statements.values()))).keyword
        example = EXAMPLES["facets" if "variances" in statements else keyword]
        scope.log.add(names.missing_statement(needer.span, f"`{needer.text}`", keyword, example))
    complete = len(fields) == len(statements) and statements.keys() >= set(needed)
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


def _design(setting: Any, scope: Scope) -> ir.Call:
    if setting.cases is not None:
        remedy = "give each design a study of its own, and choose its rows with `where`"
        raise SpecError(names.misplaced(setting.keyword.span, "by", "with `design`", remedy))
    name = setting.value.name if isinstance(setting.value, tree.Call) else setting.value
    scope.design_name = name.text if isinstance(name, tree.Name) else ""
    design = check_call(setting.value, "design", scope)
    require_sound_facets(design)
    return design


def _schedule(table: tree.Table, scope: Scope) -> ir.Call:
    known = list(library.word("options", "schedule").parameters)
    entries = tuple(map(tree.Argument._make, named_entries(table.entries, known, "entry", scope)))
    call = check_call(tree.Call(table.keyword.span, table.keyword, entries), "options", scope)
    if len(entries) < len(table.entries):
        raise SpecError
    return call


def _labelling(table: tree.Table, scope: Scope) -> tuple[ir.Binding, ...]:
    keyword = table.keyword.text
    roles = (*ir.LABELLINGS[keyword], "ignore")
    bindings = []
    labels: list[tuple[str | float, Span]] = []
    for name, written in named_entries(table.entries, roles, f"{keyword[:-1]} role", scope):
        with scope.log.catching():
            listed = check_labels(written, scope, f"`{name.text}`")
            labels += [(label, written.span) for label in listed]
            value = ir.Items(items=tuple(listed))
            bindings.append(ir.Binding(name=name.text, value=value, span=table.keyword.span))
    if len(bindings) < len(table.entries):
        raise SpecError
    if absent := [role for role in roles[:2] if ir.lookup(bindings, role) is None]:
        raise SpecError(names.missing_entries(table.keyword.span, keyword, absent, '"LABEL"'))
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
