"""Results as plain text that a researcher can read at once."""

import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from sclang.diagnostics.phrases import printable
from sclang.report.cells import Cell
from sclang.report.layout import Section, Table, sections
from sclang.rows import Row

WIDTH = 100
GAP = "  "


def render(rows: Sequence[Row], calls: Mapping[str, str], details: bool) -> str:
    parts = ["\n".join(_section(section, calls)) + "\n" for section in sections(rows, details)]
    return "\n".join(parts)


def aligned(lines: Sequence[Sequence[str]], alignment: str) -> list[list[str]]:
    """Cells padded to their columns. `alignment` has `<` or `>` for each column."""
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        room = " " * (width - _width(cell))
        return cell + room if side == "<" else room + cell

    return [list(map(padded, line, widths, alignment, strict=True)) for line in lines]


def _section(section: Section, calls: Mapping[str, str]) -> Iterator[str]:
    for result in section.results:
        yield from _wrapped(f"{result} = {calls[result]}", "")
    for table in section.tables:
        yield ""
        lines = _side_by_side(table) if table.of_results else _long(table)
        yield from (f"  {line}".rstrip() for line in lines)
    yield ""
    for remark in section.remarks:
        yield from _wrapped(f"{remark.lead} {remark.text}", "  ")


def _long(table: Table) -> list[str]:
    lines = [[column.heading for column in table.columns]]
    lines += ([cell.text for cell in line] for line in table.lines)
    sides = "".join(">" if column.holds == "figures" else "<" for column in table.columns)
    return [printable(table.about)] * bool(table.about) + _set(lines, sides)


def _side_by_side(table: Table) -> list[str]:
    """Each result takes two columns."""
    results = table.columns[1:]
    lines = [[table.about, *(*(column.heading, "") for column in results)]]
    for label, *figures in table.lines:
        halves = (*_halves(cell) for cell in figures)
        lines.append(["  " * label.indented + label.text, *halves])
    return _set(lines, "<" + "><" * len(results))


def _halves(cell: Cell) -> tuple[str, str]:
    lower, _, upper = cell.text.partition(" ")
    return lower, upper or cell.se_text


def _set(lines: list[list[str]], alignment: str) -> list[str]:
    """Empty columns take no room."""
    lines = [list(map(printable, line)) for line in lines]
    return [GAP.join(filter(None, line)) for line in aligned(lines, alignment)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if not unicodedata.combining(letter))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)


def _wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "   ",
        break_on_hyphens=False,
    )
