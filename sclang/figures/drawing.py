"""An exhibit as the bytes of a file."""

from typing import Literal

from sclang.figures import case_graphs, charts, forests, grids
from sclang.figures.exhibits import Balance, CaseGraph, Chart, Exhibit, Forest, Grid, Plot
from sclang.figures.sheet import MARGIN, Sheet
from sclang.figures.svg import svg
lazy from sclang.figures.formats import pdf, png  # A page needs none of Matplotlib's renderers.


def draw(exhibit: Exhibit, format: Literal["svg", "png", "pdf"]) -> bytes:
    """The same exhibit always gives the same bytes. An SVG can stand inside a page as it is."""
    if format == "svg":
        return svg(lay_out(exhibit.plot, outlined=False), exhibit.name)
    if format in ("png", "pdf"):
        return (png if format == "png" else pdf)(lay_out(exhibit.plot, outlined=True))
    raise ValueError(f"a figure can be drawn as svg, png or pdf, not as {format!r}")


def lay_out(plot: Plot, outlined: bool) -> Sheet:
    sheet = Sheet(outlined)
    match plot:
        case CaseGraph():
            end = case_graphs.lay_out(sheet, plot)
        case Forest():
            end = forests.lay_out(sheet, plot)
        case Balance():
            end = forests.lay_out_balance(sheet, plot)
        case Chart():
            end = charts.lay_out(sheet, plot)
        case Grid():
            end = grids.lay_out(sheet, plot)
    sheet.height = round(end + MARGIN)
    return sheet
