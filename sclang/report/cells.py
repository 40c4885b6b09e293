"""Numbers rounded for reading, and cells set in columns."""

import unicodedata
from collections.abc import Sequence
from math import isinf

from sclang.diagnostics.phrases import printable
from sclang.rows import Row

GAP = "  "


def number(value: float | None) -> str:
    """Three decimals, or three significant figures where those would hide the number."""
    if value is None:
        return ""
    if isinstance(value, int) or isinf(value):
        return f"{value:,}"
    if abs(value) < 1e-12:
        return "0.000"
    return f"{value:.3f}" if 0.001 <= abs(value) < 1e7 else f"{value:#.3g}"


def p_value(value: float | None) -> str:
    return "" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def degrees(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".removesuffix(".00")


def span(lower: float | None, upper: float | None) -> str:
    return "" if lower is None or upper is None else f"[{number(lower)}, {number(upper)}]"


def estimate(row: Row) -> str:
    """The point, or else the bounds, or else a dash."""
    if row.estimate is not None and row.quantity in ("A", "B"):
        return f"{row.estimate:g}"
    return number(row.estimate) or span(row.bound_lower, row.bound_upper) or "-"


def columns(lines: Sequence[Sequence[str]], alignment: str) -> list[str]:
    """`alignment` has `<` or `>` for each column. Empty columns take no room."""
    lines = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        room = " " * (width - _width(cell))
        return cell + room if side == "<" else room + cell

    return [
        GAP.join(
            padded(*cell) for cell in zip(line, widths, alignment, strict=True) if cell[1]
        ).rstrip()
        for line in lines
    ]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if not unicodedata.combining(letter))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)
