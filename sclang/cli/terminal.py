"""Text for a terminal, which may have far fewer characters than UTF-8."""

import codecs
import sys
import unicodedata
from io import TextIOWrapper
from typing import TextIO


def spell_what_cannot_be_shown() -> None:
    codecs.register_error("nearest", _nearest)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="nearest")


def say(text: str, stream: TextIO) -> None:
    """A narrow encoding may have an accented letter, but not the accent that a Mac saves apart."""
    stream.write(unicodedata.normalize("NFC", text))


def pipe(text: str) -> None:
    """What another program reads is UTF-8 anywhere, so that no label changes."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.write(text)


def _nearest(problem: UnicodeError) -> tuple[str, int]:
    """The nearest plain letters, or else an escape."""
    from anyascii import anyascii

    assert isinstance(problem, UnicodeEncodeError)
    letter = problem.object[problem.start]
    escape = "" if unicodedata.combining(letter) else ascii(letter)[1:-1]
    return anyascii(letter) or escape, problem.start + 1
