"""What a run gives back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

lazy import pandas

from sclang.accounts import Account
from sclang.diagnostics import Diagnostic
from sclang.diagnostics.phrases import counted, suggestion
from sclang.report import accounts, data_formats, text
from sclang.rows import NUMBERS, Row
lazy from sclang.interchange.results import write_results
lazy from sclang.report.html import fragment, to_html
lazy from sclang.report.markdown import to_markdown
lazy from sclang.report.record import Record
lazy from sclang.report.workbook import to_xlsx


class Result:
    """The rows of one named result. If it has one headline row, that row's fields are its own."""

    def __init__(self, name: str, rows: Sequence[Row]) -> None:
        self.name, self.rows = name, tuple(rows)

    def select(self, **keys: object) -> list[Row]:
        """Rows by field or by swept name. Only `quantity` reaches supporting rows."""
        return [
            row
            for row in self.rows
            if (row.primary or "quantity" in keys)
            and all(row.at.get(key, getattr(row, key, None)) == keys[key] for key in keys)
        ]

    def row(self, **keys: object) -> Row:
        """The one row that `select` finds."""
        if len(found := self.select(**keys)) != 1:
            raise LookupError(
                f"{self.name} has {counted(len(found), 'such row')}, not one: choose with "
                "`.row(case=...)`, or take them all with `.select()`"
            )
        return found[0]

    def __getattr__(self, field: str) -> Any:
        if field not in Row._fields:
            raise AttributeError(
                f"a result has no `{field}`: {suggestion(field, Row._fields, 'fields')}"
            )
        return getattr(self.row(), field)

    def __repr__(self) -> str:
        return f"<Result {self.name}: {counted(len(self.rows), 'row')}>"


class Results(Mapping[str, Result]):
    """Every row of a run. As a mapping it gives each result by its name, such as `"study.g"`.

    `calls` show how each result was written in the spec. `accounts` say what became of the rows of
    each study's data; a study has several only if a sweep changes which rows are used.
    """

    def __init__(
        self,
        rows: Sequence[Row],
        diagnostics: Sequence[Diagnostic],
        calls: Mapping[str, str],
        accounts: Sequence[Account] = (),
        record: Record | Callable[[], Record] | None = None,
    ) -> None:
        self.rows, self.diagnostics, self.calls = tuple(rows), tuple(diagnostics), calls
        self.accounts, self._record = tuple(accounts), record

    @cached_property
    def record(self) -> Record:
        """What a report needs besides the rows. It is worked out when it is first wanted."""
        return self._record() if callable(self._record) else self._record or Record()

    @property
    def failed(self) -> bool:
        return any(found.severity == "error" for found in self.diagnostics)

    def to_text(self, details: bool = False) -> str:
        """Tables to read. `details` adds the supporting rows of single cases and sweep points."""
        shown = {*row.notes for row in self.rows if row.primary}
        parts = text.render(self.rows, self.calls, details), accounts.render(self.accounts, shown)
        return "\n".join(filter(None, parts))

    def account_text(self) -> str:
        """The account of rows alone, to keep beside `to_csv`."""
        return accounts.render(self.accounts)

    def to_json(self) -> str:
        """Everything but the `record`."""
        return data_formats.to_json(self.rows, self.diagnostics, self.accounts, self.calls)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes everything as JSON, for `sclang.load_results`. A failure leaves any old file."""
        write_results(self, Path(path))

    def to_csv(self) -> str:
        return data_formats.to_csv(self.rows)

    def to_html(self, details: bool = False) -> str:
        """The whole report, as one page that needs nothing else."""
        return to_html(self, details)

    def to_markdown(self, details: bool = False) -> str:
        """The report without its figures."""
        return to_markdown(self, details)

    def to_xlsx(self, details: bool = False) -> bytes:
        """The report without its figures, as the bytes of an Excel workbook."""
        return to_xlsx(self, details)

    def _repr_html_(self) -> str:
        return fragment(self)

    def to_pandas(self) -> Any:
        """A data frame of the rows, with a column `at_NAME` for each swept name."""
        header, cells = data_formats.flat_table(self.rows)
        numbers = dict.fromkeys(NUMBERS, float)
        return pandas.DataFrame(cells, columns=header).astype(numbers)

    @cached_property
    def _by_name(self) -> dict[str, Result]:
        rows: dict[str, list[Row]] = {}
        for row in self.rows:
            rows.setdefault(row.result, []).append(row)
        return {name: Result(name, own) for name, own in rows.items()}

    def __getitem__(self, name: str) -> Result:
        if name not in self._by_name:
            known = [found for found in self if found.endswith(f".{name}")] or list(self)
            raise KeyError(
                f"there is no result `{name}`: {suggestion(str(name), known, 'results')}"
            )
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def __reduce__(self) -> tuple[Any, ...]:
        """The record is worked out now, since the run behind it does not pickle."""
        return Results, (self.rows, self.diagnostics, self.calls, self.accounts, self.record)

    def __repr__(self) -> str:
        return self.to_text()
