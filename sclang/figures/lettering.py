"""How wide text is, how to make it fit, and its outlines. Text is never read as markup."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path as FilePath

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

FAMILY = "DejaVu Sans"  # It comes with Matplotlib, so every machine lays a figure out alike.
ELLIPSIS = "…"
LONGEST = 400
_JOINERS = "\u200c\u200d"  # Persian and Indic scripts are spelled with these.


def plain(text: str) -> str:
    """One line without control characters, short enough to measure."""
    if len(text) > LONGEST:
        text = text[: LONGEST // 2] + ELLIPSIS + text[-LONGEST // 2 :]
    text = unicodedata.normalize("NFC", text)
    return " ".join("".join(c if c.isprintable() or c in _JOINERS else " " for c in text).split())


def drawable(text: str) -> str:
    """A letter that no installed font has is written as its code, so that labels stay distinct."""
    if text.isascii():
        return text
    return "".join(c if _family_with(c) else f"[U+{ord(c):04X}]" for c in text)


def width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(letter, bold) for letter in text)


def wrapped(text: str, room: float, size: float, lines: int, bold: bool = False) -> list[str]:
    """If it is too long the middle goes, since labels often differ only at their ends."""
    found: list[str] = []
    while len(found) < lines - 1 and width(text, size, bold) > room:
        fits = max(_fitting(text, room, size, bold), 1)
        cut = space if (space := text.rfind(" ", 0, fits + 1)) > 0 else fits
        found.append(text[:cut])
        text = text[cut:].lstrip()
    if width(text, size, bold) > room:
        room -= width(ELLIPSIS, size, bold)
        head = text[: _fitting(text, 0.6 * room, size, bold)]
        tail = _fitting(text[::-1], room - width(head, size, bold), size, bold)
        text = head + ELLIPSIS + text[len(text) - tail :]
    return [*found, text]


@lru_cache(maxsize=4096)
def outline(text: str, bold: bool) -> Path:
    """At a size of 1."""
    families = list(dict.fromkeys([FAMILY, *filter(None, map(_family_with, text))]))
    # Few other fonts have a bold face, and Matplotlib complains of each that does not.
    weight = "bold" if bold and len(families) == 1 else "normal"
    font = FontProperties(
        family=families, style="normal", variant="normal", weight=weight, stretch="normal"
    )
    vertices, codes = text_to_path.get_text_path(font, text, ismath=False)
    return Path(np.reshape(vertices, (-1, 2)) / text_to_path.FONT_SCALE, codes or None)


def _fitting(text: str, room: float, size: float, bold: bool) -> int:
    ends = np.cumsum([_advance(letter, bold) for letter in text])
    return int(np.searchsorted(ends, room / size, side="right"))


def _own_font(bold: bool) -> matplotlib.ft2font.FT2Font:
    name = f"DejaVuSans{'-Bold' * bold}.ttf"
    return font_manager.get_font(FilePath(matplotlib.get_data_path(), "fonts", "ttf", name))


@lru_cache(maxsize=65536)
def _advance(letter: str, bold: bool) -> float:
    font = _own_font(bold)
    if not (index := font.get_char_index(ord(letter))):
        return 0.0 if unicodedata.category(letter) == "Mn" else 1.05
    font.set_size(100, 72)
    return font.load_glyph(index, LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


@lru_cache(maxsize=65536)
def _family_with(letter: str) -> str | None:
    if all(_own_font(bold).get_char_index(ord(letter)) for bold in (False, True)):
        return FAMILY
    return next((name for name, codes in _other_fonts() if ord(letter) in codes), None)


@cache
def _other_fonts() -> list[tuple[str, frozenset[int]]]:
    """Installed regular faces, sans-serif first. Matplotlib's other fonts are for maths."""
    entries = {
        entry.name: entry
        for entry in font_manager.fontManager.ttflist
        if (entry.style, entry.weight, entry.stretch) == ("normal", 400, "normal")
        and not entry.fname.startswith(matplotlib.get_data_path())
        and not entry.name.lower().replace(" ", "").lstrip(".").startswith("lastresort")
        and FilePath(entry.fname).exists()
    }
    return [
        (name, frozenset(font_manager.get_font(entries[name].fname).get_charmap()))
        for name in sorted(entries, key=lambda name: ("Sans" not in name, name))
    ]
