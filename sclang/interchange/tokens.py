"""Names, texts and numbers as the grammar reads them. Nothing here can spill into what follows."""

import math
import re
from collections.abc import Collection

from sclang.diagnostics import SpecError, interchange

_NAME = re.compile(r"[^\W\d]\w*")
# What a bare name could be taken for, where a column may stand.
_MEANINGFUL = ("true", "false", "not", "by", "let", "NA")


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def name(text: str) -> str:
    if not is_name(text):
        raise unwritable(text, "a name", "use letters, digits and `_`, and start with a letter")
    return text


def column(text: str, constants: Collection[str]) -> str:
    bare = is_name(text) and text not in _MEANINGFUL and text not in constants
    return text if bare else in_backticks(text)


def in_backticks(text: str) -> str:
    if not re.fullmatch(r"[^`\r\n]+", text):
        raise unwritable(text, "a column's name", "give a name with no backtick or line break")
    return f"`{text}`"


def quoted(text: str) -> str:
    if re.search(r'["\r\n]', text):
        raise unwritable(text, "a label or a path", "leave out double quotes and line breaks")
    return f'"{text}"'


def number(value: float, is_duration: bool = False) -> str:
    if not math.isfinite(value):
        raise unwritable(str(value), "a number", "give a finite number")
    return repr(value).removesuffix(".0") + " s" * is_duration


def key(text: str) -> str:
    """What a population or a sweep sets, such as `var(level, by = cluster)`."""
    if not re.fullmatch(r"\w[\w:^+ ]*(\(([\w:^+,= ]|\(\w+\))*\)[\w:^ ]*)*", text):
        raise unwritable(text, "the name of an entry", "write it as a spec would: `var(error)`")
    return text


def unwritable(text: str, what: str, remedy: str) -> SpecError:
    return SpecError(interchange.unwritable(text, what, remedy))
