"""An exhibit as the bytes of a file."""

from typing import Literal

from sclang.figures import case_graphs, charts, forests, formats, grids
from sclang.figures.exhibits import Balance, CaseGraph, Chart, Exhibit, Forest, Grid, Plot
from sclang.figures.sheet import MARGIN, Sheet


def draw(exhibit: Exhibit, format: Literal["svg", "png", "pdf"]) -> bytes:
    """The same exhibit always gives the same bytes. An SVG can stand inside a page as it is."""
    match format:
        case "svg":
            return formats.svg(lay_out(exhibit.plot, outlined=False), exhibit.name)
        case "png":
            return formats.png(lay_out(exhibit.plot, outlined=True))
        case "pdf":
            return formats.pdf(lay_out(exhibit.plot, outlined=True))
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
