"""A column of dates, read as day numbers."""

import re
from datetime import date, datetime

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import SpecError, data
from sclang.ir.labels import label_key
from sclang.tables.labels import distinct_texts
from sclang.tables.table import Table

_ORDERS = {
    "year_first": ("%Y %m %d", "%Y %b %d"),
    "day_first": ("%d %m %Y", "%d %m %y"),
    "month_first": ("%m %d %Y", "%m %d %y"),
}
_WITH_MONTH_NAMES = ("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y")
# Spreadsheets count days from the end of 1899. These are the years 1970 to 2049.
_SERIAL_ZERO = date(1899, 12, 30).toordinal()
_SERIALS = 25_569, 54_789
_DATE_HEADING = re.compile(r"date|datum|fecha")
_DATE = re.compile(
    r"(?:[a-z]+,? )?(\w+)[-/., ]+(\w+)[-/., ]+(\d+)(?:[ t,]+(\d+):(\d+)[\d:.]*( ?[ap]m)?.*)?"
)


def holds_dates(table: Table, column: ir.Column) -> bool:
    """A spreadsheet's day numbers count only under a heading that says so."""
    cells, headed = table.cells(column)[:20], _DATE_HEADING.search(label_key(column.name))
    if cells.dtype.kind in "fiu" and not headed:
        return False
    texts, _ = distinct_texts(cells)
    keys = [key for key in map(label_key, texts) if key not in table.missing]
    dates = [key for key in keys if _DATE.fullmatch(key) or (headed and _is_serial(key))]
    return 2 * len(dates) >= len(keys) > 0


def note_serials(table: Table, column: ir.Column, times: NDArray[np.float64]) -> None:
    """For times that were read as numbers, and might be a spreadsheet's dates."""
    if len(times) and _SERIALS[0] <= times.min() and times.max() < _SERIALS[1]:
        day = date.fromordinal(int(times.min()) + _SERIAL_ZERO)
        table.note(
            f"`{column.name}` is read as plain numbers, but to a spreadsheet {times.min():g} is "
            f"{day:%d %B %Y}. If these are dates, write `time = day_first({column.name})`."
        )


def _is_serial(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{5}(\.[0-9]*)?", text)) and (
        _SERIALS[0] <= float(text) < _SERIALS[1]
    )


def read_days(table: Table, column: ir.Column, order: str | None) -> NDArray[np.float64]:
    """Days on the calendar, NaN where missing. Without an `order`, the dates must settle it."""
    texts, codes = distinct_texts(table.cells(column))
    keys = ["" if (key := label_key(text)) in table.missing else key for text in texts]
    readings = [
        np.array([_day(key, formats + _WITH_MONTH_NAMES) for key in keys])
        for name, formats in _ORDERS.items()
        if order in (None, name)
    ]
    readings.sort(key=lambda days: np.isinf(days).sum())
    best = readings[0]
    if (unread := np.isinf(best)).any():
        cells = [texts[at] for at in np.flatnonzero(unread)]
        raise SpecError(data.not_dates(column.span, table.place(unread[codes], column), cells))
    for other in (days for days in readings[1:] if not np.isinf(days).any()):
        for at in np.flatnonzero(np.abs(other - best) > 0):
            both = [f"{datetime.fromordinal(int(days[at])):%d %B %Y}" for days in (best, other)]
            place = table.place(codes == at, column)
            raise SpecError(data.ambiguous_dates(column.span, place, texts[at], both))
    if serial := min(filter(_is_serial, keys), default=None):
        day = date.fromordinal(int(_day(serial, ())))
        table.note(f"`{column.name}` has a spreadsheet's day numbers: {serial} is {day:%d %B %Y}.")
    return best[codes]


def _day(text: str, formats: tuple[str, ...]) -> float:
    """Infinity stands for a cell that no format reads. A time of day is a fraction."""
    if not text:
        return np.nan
    if _is_serial(text):
        return float(text) + _SERIAL_ZERO
    if (match := _DATE.fullmatch(re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))) is None:
        return np.inf
    parts = " ".join(part[:3] if part.isalpha() else part for part in match.groups()[:3])
    hour, minute = int(match[4] or 0), int(match[5] or 0)
    if match[6]:
        hour = hour % 12 + 12 * ("p" in match[6])
    for spelling in formats:
        try:
            return datetime.strptime(parts, spelling).toordinal() + (hour + minute / 60) / 24
        except ValueError:
            continue
    return np.inf
