"""Checks data that are typed into the spec, and spreads them to one cell for each row."""

from collections import Counter

from sclang import ir
from sclang.checker.arguments import check_items
from sclang.checker.quantities import check_number
from sclang.checker.scope import Scope
from sclang.diagnostics import SpecError, layouts, syntax
from sclang.identification.settling import settle
from sclang.ir.layouts import SERIES_ROLES
from sclang.syntax import tree
from sclang.vocabulary.types import Type

MOST_ROWS = 10_000

type Cell = str | float
type Cells = Cell | list[Cells]


def is_typed(written: tree.Expression) -> bool:
    """A list or a range of values, as against one of columns."""
    if isinstance(written, tree.Items):
        return any(not isinstance(item, tree.Name) for item in written.items) and not any(
            isinstance(item, tree.Name) and item.text != "NA" for item in written.items[:1]
        )
    return _is_range(written) and not isinstance(written.operands[0], tree.Name)  # type: ignore[union-attr]


def check_typed(
    roles: dict[str, tree.Expression], timed: bool, scope: Scope
) -> tuple[ir.Binding, ...]:
    """A value stands for a whole list of its neighbours: for all rows, or for one run of them."""
    typed = {role: _cells(written, role, scope) for role, written in roles.items()}
    rows = _spread(typed, roles)
    columns = {role: [row[role] for row in rows] for role in roles}
    spans = {role: written.span for role, written in roles.items()}
    if timed and "outcome" in roles and "time" not in roles:
        seen: Counter[tuple[object, ...]] = Counter()
        columns["time"], spans["time"] = [], spans["outcome"]
        for row in rows:
            series = tuple(map(row.get, SERIES_ROLES))
            seen[series] += 1
            columns["time"].append(float(seen[series]))
    return tuple(
        ir.Binding(name=role, value=ir.Items(items=tuple(cells)), span=spans[role])
        for role, cells in columns.items()
    )


def _is_range(written: tree.Expression) -> bool:
    return isinstance(written, tree.Operation) and written.operator == ".."


def _cells(written: tree.Expression, role: str, scope: Scope) -> Cells:
    what = f"a typed value of `{role}`"
    match written:
        case tree.Items(items=items) if items:
            cells = [_cells(item, role, scope) for item in items]
            if sum(map(_size, cells)) > MOST_ROWS:
                raise _too_long(written)
            return cells
        case tree.Text():
            return written.value
        case tree.Number(unit="%"):  # As in a file.
            return f"{written.value!r}%"
        case tree.Name(text="NA"):
            return ""
        case tree.Name() if scope.find("let", written) is None:
            fault = f"`{written.text}` names a column, but the other roles are typed"
            remedy = "type every role: numbers, labels in quotes, and NA for a missing value"
            raise SpecError(layouts.bad_layout(written.span, fault, remedy))
    if _is_range(written):
        return list(settle(check_items(written, Type("score"), scope, what)))
    return settle(check_number(written, Type("score"), scope, what))


def _size(cells: Cells) -> int:
    return sum(map(_size, cells)) if isinstance(cells, list) else 1


def _spread(typed: dict[str, Cells], roles: dict[str, tree.Expression]) -> list[dict[str, Cell]]:
    lengths = {role: len(cells) for role, cells in typed.items() if isinstance(cells, list)}
    if not lengths:
        return [typed]  # type: ignore[list-item]
    first, length = next(iter(lengths.items()))
    for role in (role for role in lengths if lengths[role] != length):
        raise SpecError(layouts.unequal_lists(roles[role].span, role, lengths[role], first, length))
    rows: list[dict[str, Cell]] = []
    for at in range(length):
        part = {role: own[at] if isinstance(own, list) else own for role, own in typed.items()}
        rows += _spread(part, roles)
        if len(rows) > MOST_ROWS:
            raise _too_long(roles[first])
    return rows


def _too_long(written: tree.Expression) -> SpecError:
    limit = f"{MOST_ROWS:,} values"
    return SpecError(syntax.past_limit(written.span, "this list", limit, "put the data in a file"))
