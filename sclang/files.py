"""Files to text, for specs and tables alike."""

from math import inf
from pathlib import Path

import charset_normalizer

# Left open, detection takes short Western files for Central European ones. These are in
# order of preference: by its own ranking it may take a lone UTF-8 sign for three letters.
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def read_text(path: Path, most_bytes: int) -> str:
    """The text of a file, with Unix line ends. An OSError's text is fit to show."""
    return read_encoded(path, most_bytes)[0]


def read_encoded(path: Path, most_bytes: int) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    require_file(path, most_bytes)
    matches = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=list(ENCODINGS), threshold=inf
    )
    if not matches:
        raise OSError("it is not a text file")
    match = min(matches, key=lambda match: list(ENCODINGS).index(match.encoding))
    return plain_lines(str(match)), ENCODINGS[match.encoding]


def require_file(path: Path, most_bytes: int) -> None:
    if not path.is_file():
        raise OSError("it is a folder" if path.is_dir() else "there is no such file")
    if path.stat().st_size > most_bytes:
        raise OSError(f"it is larger than the limit of {most_bytes // 10**6} MB")


def plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
