"""The report as one page that needs nothing else, and its tables for a notebook."""

import re
from base64 import b64encode
from functools import cache
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from sclang.report.contents import Contents
from sclang.report.words import legible, spans, spec_lines
lazy from sclang.figures.drawing import draw
lazy from sclang.figures.exhibits import Exhibit
lazy from sclang.results import Results

# The blocks of Hebrew, Arabic and their neighbours, and their presentation forms.
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]+(?:[ \u200c\u200d-]+[{_LETTERS}]+)*")


def to_html(results: Results, details: bool = False) -> str:
    """`details` adds the supporting rows of single cases and sweep points."""
    page = _templates().get_template("page.html")
    return page.render(report=Contents(results, details), tables=count(1), figures=count(1))


def fragment(results: Results) -> str:
    """The messages and tables, with styles that reach nothing outside them."""
    return _templates().get_template("fragment.html").render(report=Contents(results))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("sclang.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalized,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(
        prose=_prose, isolated=_isolated, picture=_picture, lines=spec_lines, next=next
    )
    return templates


def _finalized(value: object) -> object:
    return legible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    code = Markup("<code>{}</code>")
    return Markup().join(
        code.format(_isolated(part)) if is_code else _isolated(part)
        for part, is_code in spans(text)
    )


def _isolated(text: str) -> Markup:
    """A right-to-left name would otherwise draw the numbers after it to its other side."""
    return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(legible(text)))))


def _picture(exhibit: Exhibit) -> str:
    """As an image, a figure shares no ids or styles with the page, and can be saved by itself."""
    return f"data:image/svg+xml;base64,{b64encode(draw(exhibit, 'svg')).decode()}"
