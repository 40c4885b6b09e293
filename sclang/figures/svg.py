"""A sheet as SVG. Matplotlib's writer would take most of the time of a long report."""

from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from html import escape
from math import isfinite

import numpy as np
from matplotlib.transforms import Affine2D

from sclang.figures.sheet import PAPER, Marker, Pen, Points, Sheet, Text, marker_outline

# None of these is wider than the font by which text was fitted.
FONTS = "Arial, Helvetica, 'Liberation Sans', 'DejaVu Sans', sans-serif"
_COMMANDS = {1: "M", 2: "L", 3: "Q", 4: "C", 79: "z"}  # by Matplotlib's codes


def svg(sheet: Sheet, name: str) -> bytes:
    """Text stays text. Nothing in it reaches outside it, and no other figure has its ids."""
    width, height = f"{sheet.width:g}", f"{sheet.height:g}"
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
        'stroke-linejoin="round">',
        f'<path d="M0 0H{width}V{height}H0z" {_paint(PAPER)}/>',
    ]
    for style in sheet.styles():
        if isinstance(style, Pen):
            ending = "z" * (style.fill is not None)
            steps = "".join(_steps(line) + ending for line in sheet.lines[style])
            parts.append(f'<path d="{steps}" {_paint(style)}/>')
        else:
            parts += _marks(style, np.concatenate(sheet.markers[style]), name)
    parts += [f'<g font-family="{FONTS}" direction="ltr">', *map(_text, sheet.texts), "</g>"]
    return "\n".join([*parts, "</svg>\n"]).encode()


def _steps(line: Points) -> str:
    """A point that is not finite breaks the line."""
    steps, command = [], "M"
    for x, y in line.tolist():
        if is_finite := isfinite(x + y):
            steps.append(f"{command}{x:.2f} {y:.2f}")
        command = "L" if is_finite else "M"
    return "".join(steps)


def _marks(marker: Marker, centres: Points, name: str) -> Iterator[str]:
    identity = "m" + sha256(f"{name}{marker}".encode() + centres.tobytes()).hexdigest()[:10]
    outline = "".join(
        command + " ".join(f"{marker.size * number:.2f}" for number in numbers)
        for command, numbers in _outline(marker.shape)
    )
    yield f'<defs><path id="{identity}" d="{outline}" {_paint(marker.pen)}/></defs>'
    for x, y in centres[np.isfinite(centres).all(axis=1)].tolist():
        yield f'<use xlink:href="#{identity}" x="{x:.2f}" y="{y:.2f}"/>'


@cache
def _outline(shape: str) -> list[tuple[str, list[float]]]:
    """At a size of 1, with y running down the page."""
    segments = marker_outline(shape).iter_segments(Affine2D().scale(1, -1))
    commands = ((_COMMANDS[int(code)], numbers.tolist()) for numbers, code in segments)
    return [(command, numbers * (command != "z")) for command, numbers in commands]


def _paint(pen: Pen) -> str:
    paint = f'fill="{"none" if pen.fill is None else _colour(pen.fill)}"'
    if pen.width:
        paint += f' stroke="{_colour(pen.grey)}" stroke-width="{pen.width:g}"'
    if pen.dashes:
        paint += f' stroke-dasharray="{" ".join(f"{length:g}" for length in pen.dashes)}"'
    return paint


def _text(text: Text) -> str:
    x, y = f"{text.x:.1f}", f"{text.y:.1f}"
    setting = f'font-size="{text.size:g}" text-anchor="{text.anchor}" fill="{_colour(text.grey)}"'
    setting += ' font-weight="bold"' * text.bold
    setting += f' transform="rotate(-90 {x} {y})"' * text.upright
    return f'<text x="{x}" y="{y}" {setting}>{escape(text.words, quote=False)}</text>'


def _colour(grey: float) -> str:
    return "#" + f"{round(255 * grey):02x}" * 3
