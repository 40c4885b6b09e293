"""Checks `data` statements: the columns that play each role, and the `where` conditions."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sclang import ir
from sclang.checker.arguments import check_value
from sclang.checker.quantities import check_quantity, conform
from sclang.checker.scope import Scope
from sclang.checker.sources import portable_path
from sclang.diagnostics import Span, SpecError, names, values
from sclang.identification.settling import settle
from sclang.ir.labels import label_key, show_label
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.facets import declared_facets
from sclang.vocabulary.types import Type

LABELS = Type("label", list=True)
_ORDERINGS = ("<", "<=", ">", ">=")


def check_data(data: tree.Data, owner: library.Word, folder: Path, scope: Scope) -> ir.Data:
    """`owner` declares the roles. Of several `roles` lines, any one will do.

    Each facet of the design is a role too, played by the column of its name unless one is given.
    """
    named = {key.text for key, _ in data.roles if isinstance(key, tree.Name)}
    facets = [tree.Name(facet.span, facet.name) for facet in declared_facets(scope.design)]
    implied = (tree.Entry(facet, facet) for facet in facets if facet.text not in named)
    data = data._replace(roles=(*data.roles, *implied))
    optional = owner.words("optional") + [facet.text for facet in facets]
    alternatives = [
        [name.text for name in line.values if isinstance(name, tree.Name)]
        for line in owner.every("roles")
    ]
    known = [*roles for roles in alternatives] + optional
    roles, missing, filters = [], [], []
    for name, value in named_entries(data.roles, [*dict.fromkeys(known), "missing"], "role", scope):
        with scope.log.catching():
            if name.text == "missing":
                missing = check_labels(value, scope, "`missing`")
            else:
                roles.append(_role(name, value, scope))
    for condition in data.filters:
        with scope.log.catching():
            filters.append(_condition(condition, scope))
    if len(roles) + bool(missing) + len(filters) < len(data.roles) + len(data.filters):
        raise SpecError
    _require_roles(data.keyword.span, roles, alternatives, optional)
    return ir.Data(
        file=data.file and (folder / portable_path(data.file.value)).as_posix(),
        roles=tuple(sorted(roles, key=lambda role: known.index(role.name))),
        filters=tuple(filters),
        missing=tuple(missing),
        span=(data.file or data.keyword).span,
    )


def named_entries(
    entries: Iterable[tree.Entry], known: Sequence[str], noun: str, scope: Scope
) -> Iterator[tuple[tree.Name, tree.Expression]]:
    """The entries whose names are known and new. The rest are reported."""
    seen: dict[str, Span] = {}
    for key, value in entries:
        if not isinstance(key, tree.Name):
            scope.log.add(values.wrong_type(key.span, f"the {noun}", "a name", f"`{known[0]}`"))
        elif key.text not in known:
            scope.log.add(names.unknown(key.span, key.text, noun, known))
        elif key.text in seen:
            scope.log.add(names.repeated(key.span, f"`{key.text}`", seen[key.text]))
        else:
            seen[key.text] = key.span
            yield key, value


def check_labels(written: tree.Expression, scope: Scope, what: str) -> list[str | float]:
    return list(settle(check_value(written, LABELS, scope, what)).items)


def require_distinct(labels: Iterable[tuple[str | float, Span]]) -> None:
    seen: dict[str, str | float] = {}
    for label, span in labels:
        if (key := label_key(label)) in seen:
            raise SpecError(names.label_twice(span, show_label(label), show_label(seen[key])))
        seen[key] = label


def _require_roles(
    span: Span, roles: list[ir.Binding], alternatives: list[list[str]], optional: list[str]
) -> None:
    given = {role.name for role in roles}
    nearest = min(
        alternatives,
        key=lambda needed: len(
            given.difference(optional).symmetric_difference(set(needed) - set(optional))
        ),
    )
    if absent := [role for role in nearest if role not in given]:
        raise SpecError(names.missing_entries(span, "data", absent, "COLUMN"))
    for role in roles:
        if role.name not in nearest + optional:
            where = f"together with `{nearest[-1]}`"
            raise SpecError(names.misplaced(role.span, role.name, where, "remove one of the two"))


def _role(name: tree.Name, written: tree.Expression, scope: Scope) -> ir.Binding:
    what = f"the role `{name.text}`"
    is_facet = any(facet.name == name.text for facet in declared_facets(scope.design))
    (holds,) = ["labels"] if is_facet else library.word("role", name.text).words("holds")
    if holds in ("labels", "columns"):
        value = check_value(written, Type("column", list=holds == "columns"), scope, what)
    else:
        value = _plain_number(written, scope, what)
        if not _has_column(value):
            raise SpecError(values.constant_for_column(written.span, what))
    return ir.Binding(name=name.text, value=value, span=written.span)


def _plain_number(written: tree.Expression, scope: Scope, what: str) -> ir.Value:
    return conform(check_quantity(written, scope, what, columns=True), written, Type("score"), what)


def _has_column(value: object) -> bool:
    return any(isinstance(node, ir.Column) for node in ir.walk(value))


def _condition(written: tree.Expression, scope: Scope) -> ir.Operation:
    what = "a `where` condition"
    operands: tuple[ir.Value, ...]
    match written:
        case tree.Operation(operator="and" | "or" | "not"):
            operands = tuple(_condition(part, scope) for part in written.operands)
        case tree.Operation(operator="in" | "not in", operands=(left, right)):
            is_range = isinstance(right, tree.Operation) and right.operator == ".."
            listed = check_value(
                right, Type("score", list=True) if is_range else LABELS, scope, what
            )
            operands = _plain_number(left, scope, what), listed
        case tree.Operation(operator="==" | "!="):
            operands = tuple(_compared(part, scope, what) for part in written.operands)
        case tree.Operation(operator=operator) if operator in _ORDERINGS:
            operands = tuple(_plain_number(part, scope, what) for part in written.operands)
        case _:
            example = '`where measure == "writing"` or `where session <= 20`'
            raise SpecError(values.wrong_type(written.span, what, "a comparison", example))
    if not _has_column(operands):
        raise SpecError(values.constant_for_column(written.span, f"one side of {what}"))
    return ir.Operation(operator=written.operator, operands=operands, span=written.span)


def _compared(written: tree.Expression, scope: Scope, what: str) -> ir.Value:
    named = isinstance(written, tree.Name) and not written.in_backticks
    definition = scope.find("let", written) if isinstance(written, tree.Name) and named else None
    meant = getattr(definition.statement, "value", written) if definition else written
    if isinstance(meant, tree.Text) or (named and getattr(meant, "text", "") in ("true", "false")):
        return check_value(written, Type("label"), scope, what)
    return _plain_number(written, scope, what)
