"""What calamine does not tell: percentages, formulas with no value, and how large a sheet will be.

A sheet stores 45% as 0.45. And calamine sets memory aside for every cell up to the last filled one.
"""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache
from io import BytesIO, StringIO
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

lazy import xlrd

from sclang.diagnostics import SpecError
from sclang.tables.formulas import unsaved_formulas
from sclang.tables.limits import MOST_BYTES, MOST_UNPACKED, require_size, require_unpacked

_BUILT_IN_PERCENTAGES = {"9", "10"}  # ECMA-376, 18.8.30
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_CHUNK = 1 << 20


class Block(NamedTuple):
    """Cells between these rows and columns, inclusive, counted from 0."""

    top: int
    left: int
    bottom: int
    right: int


class Formats(NamedTuple):
    """`merged` is None where calamine knows. `unsaved` are the formulas that have no value."""

    percentages: list[Block]
    merged: list[Block] | None
    unsaved: list[tuple[int, int]]


def open_formats(path: Path) -> Callable[[str], Formats]:
    """Gives a sheet's formats by its name. Refuses a workbook or a sheet past the limits."""
    if not (content := path.read_bytes()).startswith(b"PK"):
        return _xls(content)
    archive = ZipFile(BytesIO(content))
    _require_unpackable(archive, str(path))
    if "content.xml" in archive.namelist():
        return _ods(archive, str(path)).__getitem__
    return _xlsx(archive, str(path))


def _require_unpackable(archive: ZipFile, name: str) -> None:
    require_unpacked(name, sum(member.file_size for member in archive.infolist()))
    size = 0
    for member in map(copy, archive.infolist()):
        member.file_size = 2 * MOST_UNPACKED  # The stated size may be wrong.
        with archive.open(member) as file:
            while chunk := file.read(_CHUNK):
                require_unpacked(name, size := size + len(chunk))


def _is_percentage(code: str) -> bool:
    return "%" in _LITERALS.sub("", code)


def _scan(archive: ZipFile, member: str, start: Callable[[str, dict[str, str]], None]) -> None:
    parser = ParserCreate()
    parser.StartElementHandler = start
    with archive.open(member) as file:
        while chunk := file.read(_CHUNK):
            parser.Parse(chunk)


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))


def _xlsx(archive: ZipFile, name: str) -> Callable[[str], Formats]:
    members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}

    def elements(member: str, path: str) -> list[dict[str, str]]:
        if member not in members:
            return []
        require_unpacked(name, archive.getinfo(members[member]).file_size, MOST_BYTES // 4)
        return [found.attrib for found in fromstring(archive.read(members[member])).iterfind(path)]

    codes = elements("xl/styles.xml", "{*}numFmts/*")
    percent = _BUILT_IN_PERCENTAGES - {code["numFmtId"] for code in codes}
    percent |= {code["numFmtId"] for code in codes if _is_percentage(code["formatCode"])}
    styles = elements("xl/styles.xml", "{*}cellXfs/*")
    percent = {str(at) for at, style in enumerate(styles) if style.get("numFmtId") in percent}
    targets = {own["Id"]: own["Target"] for own in elements("xl/_rels/workbook.xml.rels", "*")}
    sheets = {
        sheet["name"]: posixpath.normpath(posixpath.join("/xl", targets[link]))[1:].lower()
        for sheet in elements("xl/workbook.xml", "{*}sheets/*")
        for key, link in sheet.items()
        if key.endswith("}id") and link
    }
    settings = elements("xl/workbook.xml", "{*}calcPr")
    provisional = any(own.get("fullCalcOnLoad") in ("1", "true") for own in settings)

    def formats(sheet: str) -> Formats:
        member = members[sheets[sheet]]
        with archive.open(member) as file:
            stated = _DIMENSION.search(file.read(4096))
            file.seek(0)
            cells = unsaved_formulas(file, provisional)
        unsaved = [(row - 1, _column_number(letters) - 1) for letters, row in cells]
        # The stated extent takes in cells that are only coloured, so it can clear but not condemn.
        if stated and not percent:
            with suppress(SpecError):
                require_size(name, 0, _column_number(stated[1].decode()) * int(stated[2]))
                return Formats([], None, unsaved)
        return _xlsx_sheet(archive, member, percent, name)._replace(unsaved=unsaved)

    return formats


def _xlsx_sheet(archive: ZipFile, member: str, percent: set[str], name: str) -> Formats:
    found = Formats([], None, [])
    row = column = width = 0
    style = ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width, style
        tag = tag.rpartition(":")[2]
        if tag == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            column = _column_number(letters) if letters else column + 1
            style = attributes.get("s", "0")
        elif tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag in ("v", "is"):
            width = max(width, column)
            require_size(name, row, row * width)
            if style in percent:
                found.percentages.append(Block(row - 1, column - 1, row - 1, column - 1))

    _scan(archive, member, start)
    return found


def _ods(archive: ZipFile, name: str) -> dict[str, Formats]:
    sheets: dict[str, Formats] = {}
    found = Formats([], [], [])
    top = row = column = width = size = earlier = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal found, top, row, column, width, size, earlier
        if tag in ("table:table-cell", "table:covered-table-cell"):
            left = column
            column += int(attributes.get("table:number-columns-repeated", 1))
            if kind := attributes.get("office:value-type"):
                width = max(width, column)
                require_size(name, row, earlier + (size := row * width))
                if kind == "percentage":
                    found.percentages.append(Block(top, left, row - 1, column - 1))
                if (
                    span := attributes.get("table:number-rows-spanned")
                ) and found.merged is not None:
                    found.merged.append(Block(top, left, top + int(span) - 1, left))
            elif "table:formula" in attributes:
                found.unsaved.append((top, left))
        elif tag == "table:table-row":
            top, row, column = row, row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag == "table:table":
            found = sheets[attributes.get("table:name", "")] = Formats([], [], [])
            earlier, size, row, width = earlier + size, 0, 0, 0

    _scan(archive, "content.xml", start)
    return sheets


def _xls(content: bytes) -> Callable[[str], Formats]:
    @cache
    def opened() -> tuple[xlrd.Book, set[int]]:
        """Not before calamine has had its say on passwords."""
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, logfile=StringIO()
        )
        codes = {key: own.format_str or "" for key, own in book.format_map.items()}
        styles = (own for own in book.xf_list if _is_percentage(codes.get(own.format_key, "")))
        return book, {style.xf_index for style in styles if not style.is_style}

    def formats(name: str) -> Formats:
        book, percent = opened()
        if not percent:
            return Formats([], None, [])
        sheet = book.sheet_by_name(name)
        cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.ncols))
        blocks = [Block(*at, *at) for at in cells if sheet.cell_xf_index(*at) in percent]
        return Formats(blocks, None, [])

    return formats
