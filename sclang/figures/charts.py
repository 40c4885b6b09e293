"""Panels of curves, points and bands, one or two abreast."""

from collections.abc import Iterator

import numpy as np

from sclang.figures.axes import (
    Axis,
    draw_across,
    draw_curve,
    draw_upward,
    ticks_across,
    ticks_of,
    title_across,
)
from sclang.figures.exhibits import Band, Chart, ChartPanel, Mark
from sclang.figures.sheet import LEADING, MARGIN, NORMAL, RULE, SMALL, Marker, Pen, Sheet, marker_of

SHADES = {"outer": Pen(0, fill=0.88, layer=-1), "inner": Pen(0.5, 0.3, fill=0.7, layer=0)}
WHISKER = Pen(0.6)
PLACE = Pen(0.9, dashes=(1, 1.8))
DASHES = ((), (5, 2), (1.2, 1.6), (6, 1.8, 1.2, 1.8))
CROWD = 150


def lay_out(sheet: Sheet, chart: Chart) -> float:
    abreast = min(len(chart.panels), 2)
    width = (sheet.width - 2 * MARGIN + 12) / abreast
    height = 215 if abreast == 1 else 128
    panels = chart.panels
    titles = [sheet.fit(panel.y.label, height, NORMAL, 2) for panel in panels]
    title_width = LEADING * NORMAL * max(map(len, titles))
    ticks = [ticks_of(panel.y, 7 if abreast == 1 else 6, True) for panel in panels]
    indent = title_width + 9 + max(own.widest for own in ticks)
    end = MARGIN - 10
    for first in range(0, len(panels), abreast):
        row, start = panels[first : first + abreast], end + 10
        heads = [sheet.fit(own.title, width - indent - 12, NORMAL, 2, True) for own in row]
        head = LEADING * NORMAL * max(len(lines) * any(lines) for lines in heads)
        top = start + head + 3 + 10 * any(mark.label for own in row for mark in own.places)
        bottom = top + height
        for at, panel in enumerate(row):
            edge = MARGIN + at * width
            left, right = edge + indent, edge + width - 12
            x = Axis(ticks_across(panel.x, right - left - 14), left + 7, right - 7)
            y = Axis(ticks[first + at], bottom - 5, top + 2)
            sheet.write(left, start + head / 2, heads[at], size=NORMAL, bold=True)
            middle, title = (top + bottom) / 2, titles[first + at]
            sheet.write(edge + title_width / 2, middle, title, "middle", NORMAL, upright=True)
            draw_across(sheet, x, bottom, (left, right))
            draw_upward(sheet, y, left, (bottom, y.end))
            _contents(sheet, chart, panel, x, y)
            for level in panel.levels:
                sheet.line((left, right), y(level), RULE)
            _places(sheet, panel.places, x, top, bottom)
            end = max(end, title_across(sheet, panel.x.label, (left, right), bottom))
    return sheet.key(end, list(_key(chart)))


def _pen(group: int) -> Pen:
    return Pen(1.1, dashes=DASHES[group % len(DASHES)])


def _contents(sheet: Sheet, chart: Chart, panel: ChartPanel, x: Axis, y: Axis) -> None:
    for band in panel.bands:
        _band(sheet, band, x, y)
    for curve in panel.curves:
        draw_curve(sheet, x, y, curve, _pen(curve.group))
    for points in panel.points:
        sheet.mark(x(points.x), y(points.y), _marker(chart, points.group))


def _marker(chart: Chart, group: int) -> Marker:
    """In a crowded scatter they are too small for an edge, so open ones turn grey."""
    marker, first = marker_of(group), chart.panels[0]
    if first.curves or sum(len(points.x) for points in first.points) <= CROWD:
        return marker
    return marker._replace(size=2.4, fill=0.6 * marker.fill, layer=1)


def _band(sheet: Sheet, band: Band, x: Axis, y: Axis) -> None:
    across, lower, upper = x(band.x), y(band.lower), y(band.upper)
    if band.style == "whiskers":
        for place, *ends in zip(across, lower, upper, strict=True):
            sheet.line(place, ends, WHISKER)
    elif len(across) == 1:
        sheet.box(across[0] - 3, upper[0], across[0] + 3, lower[0], SHADES[band.style])
    else:
        sheet.line(np.r_[across, across[::-1]], np.r_[lower, upper[::-1]], SHADES[band.style])


def _places(sheet: Sheet, places: tuple[Mark, ...], x: Axis, top: float, bottom: float) -> None:
    """Labels stand above their rules, and move aside for each other."""
    named = sorted((mark for mark in places if mark.label), key=lambda mark: mark.at)
    room = (x.end - x.start) / max(len(named), 1) - 5
    free = x.start
    for at, mark in enumerate(named):
        lines = sheet.fit(mark.label, room)
        later = sum(min(sheet.measure(own.label), room) + 5 for own in named[at:])
        width = sheet.measure(lines[0])
        start = min(max(x(mark.at) - width / 2, free), x.end + 5 - later)
        sheet.write(start + width / 2, top - SMALL / 2 - 1, lines, "middle")
        free = start + width + 5
    for mark in places:
        sheet.line(x(mark.at), (top, bottom), PLACE if mark.label else RULE)


def _key(chart: Chart) -> Iterator[tuple[str, Pen | None, Marker | None]]:
    marked = {points.group for panel in chart.panels for points in panel.points}
    lined = {curve.group for panel in chart.panels for curve in panel.curves}
    joined = all(panel.curves for panel in chart.panels)
    for at, name in enumerate(chart.groups):
        if name and at in marked | lined:
            pen = _pen(at) if joined and at in lined else None
            yield name, pen, _marker(chart, at) if at in marked else None
    styles = {band.style for panel in chart.panels for band in panel.bands}
    for name, (style, pen) in zip(chart.shading, SHADES.items(), strict=True):
        if name and style in styles:
            yield name, pen, None
