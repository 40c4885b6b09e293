"""Text on its way into a document. Each renderer escapes it for its own format."""

import re
from collections.abc import Iterator

# Control characters, those that turn the direction of what follows, and those that XML cannot hold.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_CODE = re.compile("(?<!`)`([^`]+)`(?!`)")


def legible(text: str) -> str:
    """One line. Unlike a terminal's text it keeps joiners, which Persian and Hindi spell with."""
    return _CONTROLS.sub(" ", text)


def spans(prose: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it stood in backticks."""
    return ((part, bool(at % 2)) for at, part in enumerate(_CODE.split(prose)) if part)


def spec_lines(text: str) -> list[str]:
    return [legible(line.expandtabs(4)) for line in text.rstrip("\n").split("\n")]
