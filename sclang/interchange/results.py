"""Results to a file and back. What `to_json` writes is the same document without the record."""

import json
from dataclasses import dataclass, field, make_dataclass
from functools import cache
from math import inf
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from sclang.accounts import Account
from sclang.diagnostics import Diagnostic, Span, SpecError, interchange
from sclang.interchange.documents import BUILDING, RESULTS, decode, mistakes, read_bytes
from sclang.report.data_formats import FORMAT, to_json
from sclang.report.record import Record
from sclang.results import Results
from sclang.rows import NUMBERS, Row
from sclang.writing import write_file

MOST_BYTES = 1_000_000_000

# Counts, and the whole numbers of a sweep, must stay whole.
_SavedRow: Any = make_dataclass(
    "Row",
    (
        Row.__annotations__
        | dict.fromkeys(NUMBERS, int | float | None)
        | {"at": dict[str, bool | int | float | str]}
    ).items(),
)


@dataclass
class _Infinite:
    row: int
    field: Literal[NUMBERS]  # type: ignore[valid-type]
    sign: Literal[-1, 1]


@dataclass
class _Saved:
    rows: list[_SavedRow]
    diagnostics: list[Diagnostic]
    accounts: list[Account] = field(default_factory=list)
    calls: dict[str, str] = field(default_factory=dict)
    infinite: list[_Infinite] = field(default_factory=list)
    record: Record = field(default_factory=Record)


@cache
def _adapter(type_: type) -> TypeAdapter[Any]:
    with BUILDING:
        return TypeAdapter(type_)


def _plain(value: object) -> Any:
    """JSON has no NaN or infinity, so they become texts, which are read as numbers again."""
    kind: type = type(value)
    # Pydantic's own JSON would refuse a file name that is not UTF-8.
    fields = _adapter(kind).dump_python(value, warnings=False)
    return json.loads(json.dumps(fields, default=to_jsonable_python), parse_constant=str)


def write_results(results: Results, path: Path) -> None:
    record = _plain(results.record)
    text = to_json(results.rows, results.diagnostics, results.accounts, results.calls, record)
    write_file(path, text.encode())


def read_results(path: Path) -> Results:
    span = Span(str(path))
    document = decode(read_bytes(path, MOST_BYTES), str(path), RESULTS, FORMAT)
    try:
        saved = _adapter(_Saved).validate_python(document)
    except ValidationError as problem:
        raise SpecError(*mistakes(problem, document, span)) from None
    rows = [Row(**vars(row)) for row in saved.rows]
    for at, end in enumerate(saved.infinite):
        if not 0 <= end.row < len(rows):
            raise SpecError(interchange.misshapen(span, f"infinite[{at}]", "", "it names no row"))
        rows[end.row] = rows[end.row]._replace(**{end.field: end.sign * inf})
    return Results(rows, saved.diagnostics, saved.calls, saved.accounts, saved.record)
