"""Lays a spec out evenly. Line breaks and comments stay where their writer put them."""

from collections.abc import Iterator

from lark import Token

from sclang.syntax.grammar import lark_parser
from sclang.syntax.parser import parse

INDENT = "  "

_OPENERS = {"(", "[", "{"}
_CLOSERS = {")", "]", "}"}
_TIGHT = {".", "..", ":", "^"}
_VALUE_ENDS = {"NAME", "QUOTED_NAME", "NUMBER", "UNIT", "TEXT", "RPAR", "RSQB", "QMARK"}


def format_spec(text: str, file: str) -> str:
    """Raises `SpecError` if the text does not parse."""
    parse(text, file)
    lines = _Lines()
    before = last = None
    end = 0
    for token in tokens_of(text):
        gap, end = text[end : token.start_pos], token.end_pos or 0
        if "\n" in gap or last is None:
            lines.end_line(gap, keeps_blank=last not in _OPENERS, closes=token in _CLOSERS)
        elif ";" in gap and last != "{" and token != "}":
            lines.write("; ")
        elif _is_spaced(before, last, token):
            lines.write(" ")
        lines.write_token(token)
        before, last = last, token
    lines.end_line(text[end:] + "\n", keeps_blank=True, closes=True)
    return "".join(f"{line}\n" for line in lines.finished)


def tokens_of(text: str) -> Iterator[Token]:
    """The tokens of a sound spec, as the parser takes them, without separators."""
    tokens = lark_parser().parse_interactive(text).iter_parse()
    return (token for token in tokens if token.type != "_SEP")


def _is_spaced(before: Token | None, left: Token, right: Token) -> bool:
    if left.type in ("PLUS", "MINUS") and before is not None and before.type not in _VALUE_ENDS:
        return False
    if (left, right) == ("{", "}") or (left.type, right) == ("NAME", "("):
        return False
    return not (left in {"(", "[", *_TIGHT} or right in {")", "]", ",", "%", *_TIGHT})


class _Lines:
    """A line is indented one step past the line that holds its innermost open bracket."""

    def __init__(self) -> None:
        self.finished: list[str] = []
        self._parts: list[str] = []
        self._depth = 0
        self._opened_at: list[int] = []

    def write(self, text: str) -> None:
        self._parts.append(text)

    def write_token(self, token: Token) -> None:
        depth = self._opened_at.pop() if token in _CLOSERS else self._inside
        if not self._parts:
            self._depth = depth
        if token in _OPENERS:
            self._opened_at.append(self._depth)
        self.write("not in" if token.type == "NOT_IN" else token)

    def end_line(self, gap: str, keeps_blank: bool, closes: bool) -> None:
        """`gap` is the text between two tokens: white space, separators and comments."""
        comments = ["".join(line.partition("#")[1:]).rstrip() for line in gap.split("\n")[:-1]]
        if self._parts:
            code, self._parts = INDENT * self._depth + "".join(self._parts), []
            self.finished.append(f"{code}  {comments.pop(0)}".rstrip())
        for comment in comments:
            if comment or (keeps_blank and self.finished and self.finished[-1]):
                self.finished.append(comment and INDENT * self._inside + comment)
            keeps_blank |= bool(comment)
        if closes and self.finished and not self.finished[-1]:
            self.finished.pop()

    @property
    def _inside(self) -> int:
        return self._opened_at[-1] + 1 if self._opened_at else 0
