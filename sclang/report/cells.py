"""Numbers rounded for reading, each with what it was rounded from."""

from math import isinf
from typing import NamedTuple

from sclang.rows import Row


class Cell(NamedTuple):
    """`text` shows the `value` or the `limits`, if it has either. An `se` is shown after it."""

    text: str
    value: float | None = None
    limits: tuple[float, float] | None = None
    se: float | None = None
    indented: bool = False

    @property
    def se_text(self) -> str:
        return "" if self.se is None else f"({number(self.se)})"


BLANK, NO_ESTIMATE = Cell(""), Cell("-")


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


def interval(lower: float | None, upper: float | None) -> Cell:
    if lower is None or upper is None:
        return BLANK
    return Cell(f"[{number(lower)}, {number(upper)}]", limits=(lower, upper))


def estimate(row: Row) -> Cell:
    """The point, or else the bounds, or else a dash."""
    if row.estimate is None:
        bounds = interval(row.bound_lower, row.bound_upper)
        return bounds if bounds.text else NO_ESTIMATE
    is_time = row.quantity in ("A", "B")
    return Cell(f"{row.estimate:g}" if is_time else number(row.estimate), row.estimate)


def point(value: float | str | bool | None) -> Cell:
    """A value of a sweep."""
    if isinstance(value, bool):
        return Cell(str(value).lower())
    if value is None or isinstance(value, str):
        return Cell(value or "")
    return Cell(f"{value:g}" if isinstance(value, float) else str(value), value)
