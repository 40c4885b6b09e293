"""Single-case graphs, laid out as journals of behaviour analysis print them."""

from itertools import pairwise
from math import inf

from sclang.figures.axes import (
    Axis,
    draw_across,
    draw_curve,
    draw_upward,
    ticks_across,
    ticks_of,
    title_across,
)
from sclang.figures.exhibits import CaseGraph, CasePanel, Trace
from sclang.figures.sheet import INK, LEADING, MARGIN, NORMAL, SMALL, Marker, Pen, Sheet, marker_of

PHASE_LINE = Pen(0.8, dashes=(4, 2.5))
FITTED = Pen(1.8, 0.55, layer=1)
PROJECTED = Pen(1.4, 0.55, (3, 2), layer=1)
CRITERION = Pen(1.3)
TIME_LINE = Pen(0.7, 0.3, (0.8, 1.8), layer=1)

GAP = 14.0
# Zero floats above the axis, so that scores of zero can be seen.
FLOAT = 5.0
WIDEST_LABEL = 84.0


def lay_out(sheet: Sheet, graph: CaseGraph) -> float:
    panels = graph.panels
    headings, names = _headings(graph), _PhaseNames(sheet, graph)
    height = {1: 170, 2: 125, 3: 105, 4: 95}.get(len(panels), 76)
    ticks = [ticks_of(panel.y, 6 if height > 90 else 5, True) for panel in panels]
    # Panels share one title unless they were recorded in different ways.
    shared = len({panel.y.label for panel in panels}) == 1
    room = height * len(panels) if shared else height + GAP - 4
    titles = [sheet.fit(panel.y.label, room, NORMAL if shared else SMALL, 3) for panel in panels]
    title_width = LEADING * NORMAL * max(map(len, titles))
    left = MARGIN + title_width + 9 + max(own.widest for own in ticks)
    label_width = min(max(sheet.measure(panel.label, NORMAL) for panel in panels), WIDEST_LABEL)
    right = sheet.width - MARGIN - label_width - 6
    x = Axis(ticks_across(graph.x, right - left - 16), left + 8, right - 8)

    bottom, first_top = MARGIN - GAP, None
    above: list[float] = []
    for at, panel in enumerate(panels):
        start = bottom + GAP
        top = start + names.write(panel, x, start, (left, right)) if headings[at] else start
        first_top = first_top or top
        previous, bottom = bottom, top + height
        y = Axis(ticks[at], bottom - FLOAT, top + 3)
        draw_across(sheet, x, bottom, (left, right), numbered=at == len(panels) - 1)
        draw_upward(sheet, y, left, (bottom, y.end))
        changes = [x(own.start) for own in panel.phases if own.start is not None]
        _phase_lines(sheet, changes, above if graph.stepped else [], (previous, top, bottom))
        above = changes
        _data(sheet, panel, x, y)
        for time in graph.times:
            sheet.line(x(time.at), (top, bottom), TIME_LINE)
        name = sheet.fit(panel.label, label_width, NORMAL, 5)
        sheet.write(right + 6, (top + bottom) / 2, name, size=NORMAL)
        if not shared or at == len(panels) - 1:
            middle, size = ((first_top if shared else top) + bottom) / 2, (SMALL, NORMAL)[shared]
            sheet.write(MARGIN + title_width / 2, middle, titles[at], "middle", size, upright=True)
    end = title_across(
        sheet, graph.x.label, (left, right), bottom + _times(sheet, graph, x, bottom)
    )
    spelled = [(f"{short}: {name}", None, None) for short, name in names.shortened.items()]
    return sheet.key(end, [*_key(graph), *spelled])


def _headings(graph: CaseGraph) -> list[bool]:
    """Under a stepped line, phases are named again only where their names change."""
    names = [[phase.label for phase in panel.phases] for panel in graph.panels]
    again = [not graph.stepped or own != before for before, own in pairwise([[], *names])]
    return [wanted and any(own) for wanted, own in zip(again, names, strict=True)]


class _PhaseNames:
    """A name that does not fit over its phase gives way to its initials, which the key explains."""

    def __init__(self, sheet: Sheet, graph: CaseGraph) -> None:
        self._sheet = sheet
        names = list(dict.fromkeys(own.label for panel in graph.panels for own in panel.phases))
        initials = ["".join(word[0] for word in name.upper().split()[:3]) for name in names]
        if len(set(initials)) < len(names):
            initials = [f"{own[:1]}{at}" for at, own in enumerate(initials, 1)]
        self._initials = dict(zip(names, initials, strict=True))
        self.shortened: dict[str, str] = {}

    def write(self, panel: CasePanel, x: Axis, top: float, ends: tuple[float, float]) -> float:
        """Returns the height that they take."""
        sheet, names = self._sheet, []
        edges = [ends[0], *(x(own.start) for own in panel.phases if own.start is not None), ends[1]]
        for at, (phase, (start, end)) in enumerate(zip(panel.phases, pairwise(edges), strict=True)):
            # The first and last may lean out into the margins.
            whole = sheet.measure(phase.label) + 4
            if at == 0:
                start = max(min(start, end - whole), MARGIN)
            if at == len(panel.phases) - 1:
                end = min(max(end, start + whole), sheet.width - MARGIN)
            names.append(((start + end) / 2, self._fitted(phase.label, end - start - 3)))
        height = LEADING * SMALL * max(len(lines) for _, lines in names)
        for middle, lines in names:
            sheet.write(middle, top + height - LEADING * SMALL * len(lines) / 2, lines, "middle")
        return height + 2

    def _fitted(self, name: str, room: float) -> list[str]:
        lines, initials = self._sheet.fit(name, room, lines=2), self._initials[name]
        whole = self._sheet.fit(name, inf)[0]
        if " ".join(lines) == whole and all(self._sheet.measure(own) <= room for own in lines):
            return lines
        if not name or self._sheet.measure(initials) > room:
            return []
        self.shortened[initials] = name
        return self._sheet.fit(initials, inf)


def _phase_lines(
    sheet: Sheet,
    changes: list[float],
    above: list[float],
    heights: tuple[float, float, float],
) -> None:
    """A line steps down from the same change in the panel above, unless it would step back."""
    previous, top, bottom = heights
    step = previous + GAP / 2 + 1
    for at, x in enumerate(changes):
        if at < len(above) and (before := above[at]) <= x:
            sheet.line((before, before, x, x), (previous, step, step, bottom), PHASE_LINE)
        else:
            sheet.line(x, (bottom, max(top - 10, previous + GAP - 2)), PHASE_LINE)


def _data(sheet: Sheet, panel: CasePanel, x: Axis, y: Axis) -> None:
    for traces, pen in ((panel.fitted, FITTED), (panel.projected, PROJECTED)):
        for trace in traces:
            _model(sheet, trace, x, y, pen)
    for trace in panel.criteria:
        draw_curve(sheet, x, y, trace, CRITERION)
    crowded = sum(len(path.x) for path in panel.paths) > 90
    for path in panel.paths:
        across, up, marker = x(path.x), y(path.y), marker_of(path.group)
        sheet.line(across, up)
        sheet.mark(across, up, marker._replace(size=3.1) if crowded else marker)


def _model(sheet: Sheet, trace: Trace, x: Axis, y: Axis, pen: Pen) -> None:
    if len(trace.x) > 1:
        draw_curve(sheet, x, y, trace, pen)
    elif y.holds(trace.y[0]):
        sheet.line((x(trace.x[0]) - 4, x(trace.x[0]) + 4), y(trace.y[0]), pen)


def _times(sheet: Sheet, graph: CaseGraph, x: Axis, bottom: float) -> float:
    """A and B are named under the axis' numbers. Returns the height that this takes."""
    places = [x(time.at) for time in graph.times]
    halves = [sheet.measure(time.label, bold=True) / 2 + 3 for time in graph.times]
    crowding = max(sum(halves) - (places[1] - places[0]), 0) if len(places) == 2 else 0
    for time, place, half, side in zip(graph.times, places, halves, (-1, 1), strict=False):
        middle = min(max(place + side * crowding / 2, half), sheet.width - half)
        sheet.write(middle, bottom + 20, [time.label], "middle", bold=True)
    return 10 * bool(places)


def _key(graph: CaseGraph) -> list[tuple[str, Pen | None, Marker | None]]:
    shown = {path.group for panel in graph.panels for path in panel.paths}
    lines = [
        ("Criterion", CRITERION, any(panel.criteria for panel in graph.panels)),
        ("Fitted", FITTED, any(panel.fitted for panel in graph.panels)),
        ("Projected baseline", PROJECTED, any(panel.projected for panel in graph.panels)),
        ("Times A and B", TIME_LINE, bool(graph.times)),
    ]
    return [
        *((name, INK, marker_of(at)) for at, name in enumerate(graph.conditions) if at in shown),
        *((name, pen, None) for name, pen, drawn in lines if drawn),
    ]
