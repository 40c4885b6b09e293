"""Colours specs in Sphinx, MkDocs, notebooks and wherever else Pygments is used."""

from typing import Any, ClassVar

from pygments import token
from pygments.lexer import RegexLexer, bygroups

from sclang.authoring.highlighting import rules

TOKENS = {
    "comment": token.Comment.Single,
    "text": token.String.Double,
    "number": token.Number,
    "unit": token.Number.Unit,
    "keyword": token.Keyword,
    "word": token.Operator.Word,
    "operator": token.Operator,
    "function": token.Name.Function,
    "name": token.Name,
    "punctuation": token.Punctuation,
    "space": token.Whitespace,
}


class SclangLexer(RegexLexer):  # type: ignore[misc]
    name = "sclang"
    aliases = ("sclang",)
    filenames = ("*.sc",)
    priority = -0.1  # SuperCollider's files had the suffix first.
    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            *((rule.pattern, bygroups(*map(TOKENS.get, rule.categories))) for rule in rules()),
            (r"\s", token.Whitespace),
        ]
    }
