"""Rows for other programs to read, at full precision."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from math import inf
from typing import Any

from sclang.accounts import Account
from sclang.diagnostics import Diagnostic
from sclang.rows import Row

FORMAT = 1
# A spreadsheet would run a cell that starts with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_AT = Row._fields.index("at")


def to_json(
    rows: Sequence[Row],
    diagnostics: Sequence[Diagnostic],
    accounts: Sequence[Account],
    calls: Mapping[str, str],
    record: object = None,
) -> str:
    """One row to a line. JSON has no infinity, so such a number is null, and listed in `infinite`.

    With a `record`, as plain data, nothing is cut short.
    """
    encode = json.JSONEncoder(allow_nan=False).encode
    sections = {
        "rows": [encode(_finite(row)._asdict()) for row in rows],
        "diagnostics": [encode(_diagnostic(found, record is not None)) for found in diagnostics],
        "accounts": [encode(_account(account)) for account in accounts],
        "infinite": [encode(end) for at, row in enumerate(rows) for end in _infinite(at, row)],
    }
    separator = ",\n  "
    lists = [
        f'"{name}": [\n  {separator.join(lines)}\n]' if lines else f'"{name}": []'
        for name, lines in sections.items()
    ]
    lists.append(f'"calls": {encode(dict(calls))}')
    if record is not None:
        lists.append(f'\n"record": {encode(record)}')
    return f'{{"format": {FORMAT}, {", ".join(lists)}}}\n'


def flat_table(rows: Sequence[Row]) -> tuple[list[str], list[tuple[Any, ...]]]:
    """A header, and rows that have one plain value in each cell."""
    axes = list(dict.fromkeys(*row.at for row in rows))
    header = [*Row._fields[:_AT], *(f"at_{name}" for name in axes), *Row._fields[_AT + 1 :]]
    return header, [
        (
            *row[:_AT],
            *map(row.at.get, axes),
            *row[_AT + 1 : -2],
            "; ".join(row.assumptions),
            " ".join(row.notes),
        )
        for row in rows
    ]


def to_csv(rows: Sequence[Row]) -> str:
    return _csv(*flat_table(rows))


def columns_to_csv(columns: Mapping[str, Sequence[Any]]) -> str:
    """Simulated data, to six significant figures. A missing outcome is blank."""

    def rounded(cell: object) -> object:
        if not isinstance(cell, float):
            return cell
        return None if cell != cell else int(cell) if cell.is_integer() else float(f"{cell:.6g}")

    return _csv(list(columns), [map(rounded, row) for row in zip(*columns.values(), strict=True)])


def _csv(header: Sequence[str], cells: Iterable[Iterable[object]]) -> str:
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [header, *(map(_as_text, row) for row in cells)]
    )
    return text.getvalue()


def _account(account: Account) -> dict[str, Any]:
    placed = {
        name: [part._asdict() | {"place": part.place._asdict()} for part in getattr(account, name)]
        for name in ("reasons", "gaps")
    }
    return account._asdict() | placed


def _diagnostic(found: Diagnostic, whole: bool) -> dict[str, Any]:
    return found.to_dict() | ({"data": found.data._asdict()} if whole and found.data else {})


def _infinite(at: int, row: Row) -> list[dict[str, Any]]:
    if inf not in row and -inf not in row:
        return []
    return [
        {"row": at, "field": field, "sign": 1 if cell == inf else -1}
        for field, cell in zip(Row._fields, row, strict=True)
        if cell in (inf, -inf)
    ]


def _finite(row: Row) -> Row:
    if inf not in row and -inf not in row:
        return row
    return Row._make(None if cell in (inf, -inf) else cell for cell in row)


def _as_text(cell: object) -> object:
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
