"""A sheet as PNG or PDF, through Matplotlib's renderers."""

from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
lazy from matplotlib.artist import Artist
lazy from matplotlib.backends.backend_agg import RendererAgg
lazy from matplotlib.backends.backend_pdf import FigureCanvasPdf
lazy from matplotlib.figure import Figure
lazy from PIL import Image

from sclang.figures import lettering
from sclang.figures.sheet import PAPER, Pen, Points, Sheet, Text, marker_outline

DPI = 300
_SHARE = {"start": 0.0, "middle": 0.5, "end": 1.0}


def png(sheet: Sheet) -> bytes:
    scale = DPI / 72
    renderer: Any = RendererAgg(round(sheet.width * scale), round(sheet.height * scale), DPI)  # type: ignore[no-untyped-call]
    _paint(sheet, renderer, scale)
    file = BytesIO()
    greys = np.asarray(renderer.buffer_rgba())[..., 0]
    Image.fromarray(greys).save(file, "png", dpi=(DPI, DPI), compress_level=3)
    return file.getvalue()


def pdf(sheet: Sheet) -> bytes:
    """Text is outlined: Matplotlib would embed Type 3 fonts, which journals refuse."""

    class Painting(Artist):
        def draw(self, renderer: RendererBase) -> None:
            _paint(sheet, renderer, 1)

    figure = Figure((sheet.width / 72, sheet.height / 72), frameon=False)
    figure.add_artist(Painting())
    file = BytesIO()
    FigureCanvasPdf(figure).print_pdf(file, metadata={"CreationDate": None})  # type: ignore[no-untyped-call]
    return file.getvalue()


def _paint(sheet: Sheet, renderer: RendererBase, scale: float) -> None:
    place = Affine2D().scale(1, -1).translate(0, sheet.height).scale(scale)
    paper = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (sheet.width, sheet.height)
    _draw_lines(renderer, PAPER, [paper], place)
    for style in sheet.styles():
        if isinstance(style, Pen):
            _draw_lines(renderer, style, sheet.lines[style], place)
            continue
        context = _context(renderer, style.pen)
        shape, size = marker_outline(style.shape), Affine2D().scale(style.size * scale)
        centres = _path(np.concatenate(sheet.markers[style]))
        renderer.draw_markers(context, shape, size, centres, place, (style.fill,) * 3)
        context.restore()
    for text in sheet.texts:
        _draw_outline(renderer, text, place)


def _draw_lines(renderer: RendererBase, pen: Pen, lines: list[Points], place: Affine2D) -> None:
    if pen.fill is not None:
        lines = [np.vstack([line, line[:1]]) for line in lines]
    ends = np.cumsum([len(line) for line in lines])
    codes = np.full(ends[-1], Path.LINETO)
    codes[0] = codes[ends[:-1]] = Path.MOVETO
    if pen.fill is not None:
        codes[ends - 1] = Path.CLOSEPOLY
    context = _context(renderer, pen)
    fill = None if pen.fill is None else (pen.fill,) * 3
    renderer.draw_path(context, _path(np.concatenate(lines), codes), place, fill)
    context.restore()


def _draw_outline(renderer: RendererBase, text: Text, place: Affine2D) -> None:
    outline = lettering.outline(text.words, text.bold)
    if not len(vertices := np.asarray(outline.vertices)):
        return
    shift = -_SHARE[text.anchor] * vertices[:, 0].max()
    setting = Affine2D().translate(shift, 0).rotate_deg(90 * text.upright)
    setting.scale(text.size, -text.size).translate(text.x, text.y)
    context = _context(renderer, Pen(0))
    renderer.draw_path(context, outline, setting + place, (text.grey,) * 3)
    context.restore()


def _path(points: Points, codes: Any = None) -> Path:
    path = Path(points.round(2), codes)
    path.should_simplify = False
    return path


def _context(renderer: RendererBase, pen: Pen) -> GraphicsContextBase:
    context = renderer.new_gc()
    context.set_foreground((pen.grey,) * 3)
    context.set_linewidth(pen.width)
    context.set_dashes(0, pen.dashes or None)
    context.set_snap(False)
    return context
