"""Plots with a labelled line for each estimate: forests, variance components and balance."""

from collections.abc import Sequence

from sclang.figures.axes import Axis, draw_across, ticks_across, title_across
from sclang.figures.exhibits import Balance, Entry, Forest, Interval
from sclang.figures.sheet import (
    BLACK,
    INK,
    LEADING,
    MARGIN,
    MARKERS,
    RULE,
    SMALL,
    Marker,
    Pen,
    Sheet,
)

LINE = 12.5
INDENT = 8.0
WIDEST_LABEL = 140.0

INTERVAL = Pen(0.8, layer=2)
BOUNDS = Pen(0.7, fill=0.75, layer=3)
POOLED = Pen(0.7, fill=BLACK, layer=3)
POOLED_BOUNDS = Pen(0.7, fill=0.25, layer=3)
PREDICTION = Pen(2.2, 0.5)
BAR = Pen(0, fill=0.55, layer=1)
GUIDE = Pen(0.4, 0.8, layer=0)


def lay_out(sheet: Sheet, forest: Forest) -> float:
    entries = forest.entries
    columns = [
        [name, *(entry.cells[at] if at < len(entry.cells) else "" for entry in entries)]
        for at, name in enumerate(forest.columns)
    ]
    widths = [
        min(max(sheet.measure(cell, bold=not at) for at, cell in enumerate(column)), 110) + 9
        for column in columns
    ]
    bold = [entry.role in ("heading", "summary") for entry in entries]
    indents = [INDENT * (entry.role == "member") for entry in entries]
    label_width = max(
        min(sheet.measure(entry.label, bold=strong) + indent, WIDEST_LABEL)
        for entry, strong, indent in zip(entries, bold, indents, strict=True)
    )
    left, right = MARGIN + label_width + 8, sheet.width - MARGIN - sum(widths)
    x = Axis(ticks_across(forest.x, right - left - 12), left + 6, right - 6)

    def write_cells(cells: Sequence[str], y: float, strong: bool) -> None:
        for at, cell in enumerate(cells):
            lines = sheet.fit(cell, widths[at] - 9, bold=strong)
            sheet.write(right + sum(widths[: at + 1]), y, lines, "end", bold=strong)

    write_cells(forest.columns, MARGIN + 5, True)
    top = y = MARGIN + LINE
    sheet.line((MARGIN, sheet.width - MARGIN), top)
    y += 2
    for at, entry in enumerate(entries):
        if at and entry.role != "member" and _parted(entries[at - 1], entry):
            y += 5
        lines = sheet.fit(entry.label, label_width - indents[at] + 0.1, lines=2, bold=bold[at])
        height = LINE + LEADING * SMALL * (len(lines) - 1) + 3 * (entry.role == "bar")
        sheet.write(MARGIN + indents[at], y + height / 2, lines, bold=bold[at])
        write_cells(entry.cells, y + height / 2, False)
        _entry(sheet, entry, x, y + height / 2)
        y += height
    y += 3
    if forest.null is not None:
        sheet.line(x(forest.null), (top, y), RULE)
    draw_across(sheet, x, y, (left, right))
    middle = (left + right) / 2
    reach = min(middle, sheet.width - middle) - MARGIN
    return title_across(sheet, forest.x.label, (middle - reach, middle + reach), y)


def _parted(before: Entry, entry: Entry) -> bool:
    return entry.role != "prediction" and (entry.role != before.role or entry.role == "heading")


def _entry(sheet: Sheet, entry: Entry, x: Axis, y: float) -> None:
    estimate, pooled = entry.estimate, entry.role == "summary"
    if entry.interval:
        start, end = _ends(sheet, entry.interval, x, y)
        if pooled and estimate is not None:
            sheet.line((start, x(estimate), end, x(estimate)), (y, y - 4.5, y, y + 4.5), POOLED)
            return
        sheet.line((start, end), y, PREDICTION if entry.role == "prediction" else INTERVAL)
    if entry.bounds:
        start, end = _ends(sheet, entry.bounds, x, y)
        half = 4 if pooled else 3
        sheet.box(start, y - half, end, y + half, POOLED_BOUNDS if pooled else BOUNDS)
    if estimate is not None and entry.role == "bar":
        sheet.box(x(0), y - 4.5, x(estimate), y + 4.5, BAR)
    elif estimate is not None:
        size = 4.0 if entry.weight is None else round(4 * max(7 * entry.weight**0.5, 3)) / 4
        sheet.mark(x(estimate), y, Marker("D" if pooled else "s", size=size, layer=4))


def _ends(sheet: Sheet, interval: Interval, x: Axis, y: float) -> tuple[float, float]:
    """An arrow marks an end that lies beyond the axis."""
    places = []
    for value, edge, arrow in zip(interval, (x.start - 2, x.end + 2), "<>", strict=True):
        if value is None or (value < x.ticks.low if arrow == "<" else value > x.ticks.high):
            sheet.mark(edge + (2 if arrow == ">" else -2), y, Marker(arrow, layer=4))
            places.append(edge)
        else:
            places.append(x(value))
    return places[0], places[1]


def lay_out_balance(sheet: Sheet, balance: Balance) -> float:
    label_width = min(max(map(sheet.measure, balance.covariates)), 1.3 * WIDEST_LABEL)
    left, right = MARGIN + label_width + 8, sheet.width - MARGIN
    x = Axis(ticks_across(balance.x, right - left - 20, rounded=True), left + 10, right - 10)
    after, before = (marker._replace(size=5) for marker in MARKERS[:2])
    y = MARGIN
    for name, was, now in zip(balance.covariates, balance.before, balance.after, strict=True):
        lines = sheet.fit(name, label_width, lines=2)
        height = LINE + 2 + LEADING * SMALL * (len(lines) - 1)
        sheet.write(left - 8, y + height / 2, lines, "end")
        sheet.line((left, right), y + height / 2, GUIDE)
        sheet.mark(x(was), y + height / 2, before)
        sheet.mark(x(now), y + height / 2, after._replace(size=4, layer=4))
        y += height
    for value in (-balance.tolerance, 0, balance.tolerance):
        sheet.line(x(value), (MARGIN, y + 3), RULE if value else INK)
    draw_across(sheet, x, y + 3, (left, right))
    end = title_across(sheet, balance.x.label, (left, right), y + 3)
    items = [("Before adjustment", None, before), ("After adjustment", None, after)]
    return sheet.key(end, items)
