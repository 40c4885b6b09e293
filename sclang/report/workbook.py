"""The report without its figures, as an Excel workbook. Numbers are rounded only for show."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from io import BytesIO
from math import isinf
from typing import Any

from xlsxwriter import Workbook

from sclang.diagnostics import SpecError, data
from sclang.report.contents import Contents, Entry
from sclang.report.data_formats import FORMULA_STARTS, flat_table
from sclang.report.layout import Column, Table
from sclang.report.text import WIDTH
from sclang.report.words import legible, spec_lines
lazy from sclang.results import Results

# Excel's own limits.
MOST_ROWS, MOST_IN_CELL = 1_048_576, 32_767
WIDEST_COLUMN = 45


def to_xlsx(results: Results, details: bool = False) -> bytes:
    """`details` adds the supporting rows to the tables. The sheet of rows always has them."""
    report, file = Contents(results, details), BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"title": legible(report.title)})
        book = _Book(workbook)
        _results(_Sheet(book, "Results"), report)
        if report.messages:
            _Sheet(book, "Messages").listing(
                ("kind", "message", "where", "what to do"), report.messages
            )
        _Sheet(book, "Rows").listing(*flat_table(report.rows))
        if any(entry.passages for entry in _entries(report)):
            _methods(_Sheet(book, "Methods"), report)
        for name, tables in (("Account", report.accounts), ("Provenance", report.provenance)):
            if tables:
                _Sheet(book, name).tables(tables)
        if report.specs:
            _specs(_Sheet(book, "Spec"), report)
    return file.getvalue()


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and it can take 17 to get the same one back."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


class _Book:
    def __init__(self, workbook: Any) -> None:
        self.add_sheet = workbook.add_worksheet
        self.style = cache(lambda **properties: workbook.add_format(properties))


class _Sheet:
    """Written from the top down."""

    def __init__(self, book: _Book, name: str) -> None:
        self._sheet, self._style = book.add_sheet(name), book.style
        self._row = 0
        self._widths: dict[int, int] = {}
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)

    def line(self, text: str = "", **style: object) -> None:
        """Text that runs on over the columns beside it."""
        self._write(0, text, self._row, **style)
        self._move(1)

    def wrapped(self, text: str) -> None:
        """Over as many rows as it needs, since Excel does not fit a row to merged cells."""
        for line in textwrap.wrap(text, WIDTH, break_on_hyphens=False):
            self.line(line)

    def paragraph(self, text: str, **style: object) -> None:
        self._sheet.set_column(0, 0, WIDTH)
        self.line(text, text_wrap=True, valign="top", **style)

    def listing(self, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """A whole sheet that can be sorted and filtered."""
        self._move(len(rows))
        for at, (heading, *values) in enumerate(zip(header, *rows, strict=True)):
            self._write(at, heading, 0, bold=True, bottom=1)
            for row, value in enumerate(values, 1):
                self._write(at, value, row)
            texts = (str(value)[:12] if isinstance(value, float) else value for value in values)
            self._widen(at, [f"{heading}___", *texts])
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, len(rows), len(header) - 1)

    def tables(self, tables: Iterable[Table]) -> None:
        for table in tables:
            self.line(table.caption, italic=True)
            top, height = self._row, len(table.columns[0].cells)
            self._move(height + 2)
            parts = (*_split(column) for column in table.columns)
            for at, (column, heading, values) in enumerate(parts):
                side = "right" if column.holds in ("figures", "marks") else "left"
                self._write(at, heading, top, bold=True, top=1, bottom=1, align=side)
                for row, (cell, value) in enumerate(zip(column.cells, values, strict=True), 1):
                    shown = _number_format(value, cell.text if value is cell.value else ".")
                    self._write(
                        at, value, top + row, align=side, indent=+cell.indented, num_format=shown
                    )
                self._widen(at, [heading, *(own for own in values if isinstance(own, str))])

    def _move(self, rows: int) -> None:
        self._row += rows
        if self._row >= MOST_ROWS:
            reason = f"a sheet holds {MOST_ROWS:,} rows at most, and a .csv file any number"
            raise SpecError(data.unwritable("a workbook", reason))

    def _widen(self, at: int, values: Iterable[object]) -> None:
        longest = max(len(str(value)) for value in values) + 2
        if (width := min(WIDEST_COLUMN, max(longest, 11))) > self._widths.get(at, 0):
            self._widths[at] = width
            self._sheet.set_column(at, at, width)

    def _write(self, at: int, value: object, row: int, **style: object) -> None:
        """Never by the library's `write`, which would take some text for formulas and links."""
        if isinstance(value, bool):
            self._sheet.write_boolean(row, at, value)
        elif isinstance(value, int | float) and not isinf(value):
            self._sheet.write_number(row, at, _Exact(value), self._style(**style))
        elif value is not None and (text := _fitted(str(value))):
            # The prefix keeps it text even after the cell is edited.
            own = self._style(**style, quote_prefix=text.startswith(FORMULA_STARTS))
            self._sheet.write_string(row, at, text, own)


def _entries(report: Contents) -> Iterator[Entry]:
    return (*chapter.entries for chapter in report.chapters)


def _results(sheet: _Sheet, report: Contents) -> None:
    sheet.line(report.title, bold=True, font_size=14)
    if report.alert:
        sheet.line(f"{report.alert} See the sheet Messages.", bold=True, font_color="#C0271D")
    for result in report.failed:
        sheet.line(f"Not computed: {result} = {report.calls[result]}", font_color="#C0271D")
    for entry in _entries(report):
        sheet.line()
        sheet.line(entry.title, bold=True, font_size=12)
        for result in entry.section.results:
            sheet.line(f"{result} = {report.calls[result]}")
            if result in entry.meanings:
                sheet.wrapped(entry.meanings[result])
        sheet.line()
        sheet.tables(entry.section.tables)
        for remark in entry.section.remarks:
            sheet.wrapped(f"{remark.lead} {remark.text}")


def _methods(sheet: _Sheet, report: Contents) -> None:
    for passage in (*entry.passages for entry in _entries(report)):
        sheet.paragraph(", ".join(passage.results), bold=True)
        premises = (f"Rests on: {premise}" for premise in passage.rests_on)
        texts = [f"As for {passage.same_as}."] if passage.same_as else [*premises, passage.methods]
        for text in (*texts, ""):
            sheet.paragraph(text)
    if report.references:
        sheet.paragraph("References", bold=True)
    for work in report.references:
        sheet.paragraph(work)


def _specs(sheet: _Sheet, report: Contents) -> None:
    for spec in report.specs:
        sheet.line(spec.name or "The main spec", bold=True)
        for line in (*spec_lines(spec.text), ""):
            sheet.line(line, font_name="Courier New")


def _split(column: Column) -> Iterator[tuple[Column, str, list[object]]]:
    """A column for each number that its cells show."""
    name, cells = column.heading, column.cells
    has_limits = any(cell.limits for cell in cells)
    own = [None if c.limits else c.text if c.value is None else c.value for c in cells]
    if not has_limits or any(value not in (None, "", "-") for value in own):
        yield column, name, list(own)
    if any(cell.se is not None for cell in cells):
        yield column, "SE", [cell.se for cell in cells]
    if has_limits:
        noun = {"estimate": " bound", "bounds": " bound", "interval": " limit"}.get(name, "")
        for at, end in enumerate(("lower", "upper")):
            yield column, end + noun, [cell.limits and cell.limits[at] for cell in cells]


def _number_format(value: object, text: str) -> str:
    """Close to how the other formats round it."""
    if not isinstance(value, int | float):
        return "General"
    if text.startswith("<"):
        return '[<0.001]"<0.001";0.000'
    if isinstance(value, int):
        return "#,##0"
    if abs(value) >= 1e7 or 1e-12 <= abs(value) < 0.001:
        return "0.00E+00"
    decimals = 3 if text == "." else len(text.partition(".")[2])
    return f"{0:.{decimals}f}"


def _fitted(text: str) -> str:
    """Excel counts a character beyond the basic plane as two."""
    encoded = legible(text).encode("utf-16-le")
    if len(encoded) > 2 * MOST_IN_CELL:
        encoded = encoded[: 2 * MOST_IN_CELL - 2] + "\u2026".encode("utf-16-le")
    return encoded.decode("utf-16-le", "ignore")
