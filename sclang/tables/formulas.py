"""Finds the formulas of an .xlsx sheet that were never worked out, as when a script wrote them."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import IO

_CHUNK = 1 << 20
# A cell's attributes and its saved value (ECMA-376, 18.3.1.4).
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s([^<>]*)>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<]*</(?:\w+:)?f>)"
    rb"\s*(?:<(?:\w+:)?(v|is)\b[^<>]*>([^<]*))?"
)
_REFERENCE = re.compile(rb"""\br=["']([A-Z]+)(\d+)""")
_HOLDS_TEXT = re.compile(rb"""\bt=["'](str|inlineStr)""")


def unsaved_formulas(sheet: IO[bytes], provisional: bool) -> list[tuple[str, int]]:
    """Column letters and row numbers. A `provisional` workbook asks to be worked out on opening.

    Some scripts then save 0 for every formula.
    """
    empty, zeros, worked_out = [], [], not provisional
    for rows in dropwhile(lambda rows: b"f>" not in rows, _whole_rows(sheet)):
        for attributes, tag, value in _FORMULA.findall(rows):
            if value.strip() == b"0":
                zeros += [attributes] * (not worked_out)
            elif value.strip() or (tag and _HOLDS_TEXT.search(attributes)):
                worked_out = True
            else:
                empty.append(attributes)
    found = map(_REFERENCE.search, empty if worked_out else empty + zeros)
    return [(cell[1].decode(), int(cell[2])) for cell in found if cell]


def _whole_rows(sheet: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := sheet.read(_CHUNK):
        rows, _, rest = (rest[-_CHUNK:] + chunk).rpartition(b"row>")
        yield rows
