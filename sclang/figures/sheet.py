"""A figure laid out in points from its top left corner, in shades of grey.

Marks of one style are kept together and drawn at once. That is many times faster than giving each
panel Matplotlib's `Axes`, and leaves nothing to the settings of the program that hosts us.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from numpy.typing import ArrayLike, NDArray

from sclang.figures import lettering

type Points = NDArray[np.float64]
type Anchor = Literal["start", "middle", "end"]

WIDTH = 468.0  # 6.5 inches: the width of a page's text
MARGIN = 6.0
SMALL, NORMAL = 8.0, 9.0
LEADING = 1.25
BLACK, WHITE = 0.0, 1.0


class Pen(NamedTuple):
    """Lower layers are drawn first. With a `fill`, lines are the edges of shapes."""

    width: float = 0.7
    grey: float = BLACK
    dashes: tuple[float, ...] = ()
    fill: float | None = None
    layer: int = 2


class Marker(NamedTuple):
    """`shape` is one of Matplotlib's."""

    shape: str = "o"
    fill: float = BLACK
    size: float = 4.0
    layer: int = 3

    @property
    def pen(self) -> Pen:
        """The smallest have no edge."""
        return Pen(0.7 * (self.size > 3), fill=self.fill)


class Text(NamedTuple):
    """`y` is the baseline. Text that is `upright` reads from the bottom to the top."""

    x: float
    y: float
    words: str
    size: float
    anchor: Anchor
    bold: bool
    upright: bool
    grey: float


INK = Pen()
PAPER = Pen(0, fill=WHITE)
RULE = Pen(0.6, 0.35, (3, 2), layer=1)
MARKERS = tuple(
    Marker(shape, fill, size)
    for shape, size, fill in (
        *(("o", 4.0, BLACK), ("o", 4.0, WHITE), ("^", 4.6, BLACK), ("s", 3.8, WHITE)),
        *(("D", 3.4, BLACK), ("^", 4.6, WHITE), ("s", 3.8, BLACK), ("D", 3.4, WHITE)),
        *(("v", 4.6, BLACK), ("v", 4.6, WHITE), ("P", 5.0, BLACK), ("X", 5.0, WHITE)),
    )
)


def marker_of(group: int) -> Marker:
    marker = MARKERS[group % len(MARKERS)]
    return marker if group < len(MARKERS) else marker._replace(fill=0.6)


@cache
def marker_outline(shape: str) -> Path:
    """At a size of 1, with y running up."""
    style = MarkerStyle(shape, fillstyle="full")
    return style.get_path().transformed(style.get_transform())


class Sheet:
    """Where text is `outlined` we need a font for each letter; otherwise the reader finds one."""

    def __init__(self, outlined: bool) -> None:
        self.outlined, self.width, self.height = outlined, WIDTH, 0.0
        self.lines: dict[Pen, list[Points]] = defaultdict(list)
        self.markers: dict[Marker, list[Points]] = defaultdict(list)
        self.texts: list[Text] = []

    def styles(self) -> list[Pen | Marker]:
        """In the order of drawing."""
        styles: list[Pen | Marker] = [*self.lines, *self.markers]
        return sorted(styles, key=lambda style: style.layer)

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen = INK) -> None:
        if len(points := _points(x, y)) > 1:
            self.lines[pen].append(points)

    def box(self, left: float, top: float, right: float, bottom: float, pen: Pen) -> None:
        self.line((left, right, right, left), (top, top, bottom, bottom), pen)

    def mark(self, x: ArrayLike, y: ArrayLike, marker: Marker) -> None:
        if len(points := _points(x, y)):
            self.markers[marker].append(points)

    def fit(
        self, label: str, room: float, size: float = SMALL, lines: int = 1, bold: bool = False
    ) -> list[str]:
        """Any label as at most that many lines, none wider than `room`."""
        return lettering.wrapped(self._spelled(label), room, size, lines, bold)

    def measure(self, label: str, size: float = SMALL, bold: bool = False) -> float:
        return lettering.width(self._spelled(label), size, bold) + 0.01

    def write(
        self,
        x: float,
        y: float,
        lines: Sequence[str],
        anchor: Anchor = "start",
        size: float = SMALL,
        *,
        bold: bool = False,
        upright: bool = False,
        grey: float = BLACK,
    ) -> None:
        """Lines that `fit` gave, centred on `y`, or on `x` if they are upright."""
        for at, words in enumerate(lines):
            drop = size * (LEADING * (at - (len(lines) - 1) / 2) + 0.35)
            place = (x + drop, y) if upright else (x, y + drop)
            if words:
                self.texts.append(Text(*place, words, size, anchor, bold, upright, grey))

    def key(self, top: float, items: Sequence[tuple[str, Pen | None, Marker | None]]) -> float:
        """Says what the lines, shades and markers mean. Returns where it ends."""
        rows: list[list[tuple[float, str, Pen | None, Marker | None]]] = []
        ends: list[float] = []
        room = self.width - 2 * MARGIN
        for label, pen, marker in items:
            (words,) = self.fit(label, room - 40)
            needed = 38 + lettering.width(words, SMALL)
            if not rows or ends[-1] + needed > room:
                rows.append([])
                ends.append(0)
            rows[-1].append((ends[-1], words, pen, marker))
            ends[-1] += needed
        for at, (row, end) in enumerate(zip(rows, ends, strict=True)):
            y = top + 10 + 12 * at
            for start, words, pen, marker in row:
                x = start + (self.width - end + 12) / 2
                if pen and pen.fill is not None:
                    self.box(x + 4, y - 3.5, x + 20, y + 3.5, pen)
                elif pen:
                    self.line((x, x + 22), y, pen)
                if marker:
                    self.mark(x + (11 if pen else 18), y, marker)
                self.write(x + 26, y, [words])
        return top + (4 + 12 * len(rows)) * bool(rows)

    def _spelled(self, label: str) -> str:
        text = lettering.plain(label)
        return lettering.drawable(text) if self.outlined else text


def _points(x: ArrayLike, y: ArrayLike) -> Points:
    points = np.empty((np.broadcast(x, y).size, 2))
    points[:, 0], points[:, 1] = x, y
    return points
