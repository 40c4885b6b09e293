"""The Lark parser for `grammar/sclang.lark`."""

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from zlib import crc32

from lark import Lark, Token
from lark.lark import PostLex

STATEMENT_TERMINALS = (
    *("BLOCK", "SETTING", "DATA", "TABLE", "RESULT", "CLAUSE"),
    *("_USE", "_LET", "_MODEL", "_ASSUME"),
)


class BracketedLines(PostLex):
    """Lets lines break inside ( ) and [ ]."""

    always_accept = ("_SEP",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth = 0
        for token in stream:
            depth += (token.type in ("LPAR", "LSQB")) - (token.type in ("RPAR", "RSQB"))
            if token.type != "_SEP" or depth <= 0 or ";" in re.sub("#.*", "", token):
                yield token


@cache
def lark_parser() -> Lark:
    grammar = (files("sclang") / "grammar" / "sclang.lark").read_text(encoding="utf-8")
    return Lark(
        grammar,
        parser="lalr",
        postlex=BracketedLines(),
        propagate_positions=True,
        cache=_private_cache(grammar) or False,
    )


def pattern_of(terminal: str) -> str:
    """A terminal's regular expression, with no group that captures."""
    return re.sub(
        r"(?<!\\)\((?![?\]])", "(?:", lark_parser().get_terminal(terminal).pattern.to_regexp()
    )


def words_of(*terminals: str) -> list[str]:
    """The keywords that these terminals stand for."""
    spelt = (pattern_of(terminal).partition("\\b")[0] for terminal in terminals)
    return [*re.findall("[a-z]+", pattern) for pattern in spelt]


def _private_cache(grammar: str) -> str | None:
    """Where to keep the parse tables, which take a third of a run to build.

    Lark pickles them, so the folder must be one that no other user can write.
    """
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sclang"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError, RuntimeError:
        return None
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        return None
    return str(folder / f"grammar-{crc32(grammar.encode()):x}-{sys.implementation.cache_tag}")
