"""Colouring rules, derived from the grammar's terminals. They cope with unfinished text.

`python -m sclang.authoring.highlighting` prints the TextMate grammar that `editors/` holds.
"""

import json
from typing import Any, NamedTuple

from sclang.syntax.grammar import STATEMENT_TERMINALS, pattern_of, words_of

# These terminals look ahead for themselves. An infix is a keyword only between two values.
SELF_EVIDENT = ("_BY", "NOT_IN", "NOT")
INFIXES = ("_GIVEN", "_OVER", "_STEP", "IN", "AND", "OR", "WITHIN")
SIGNS = ("COMPARE", "PLUS", "MINUS", "STAR", "SLASH", "COLON", "CARET", "EQUAL", "QMARK", "RANGE")

SCOPES = {
    "comment": "comment.line.number-sign",
    "text": "string.quoted.double",
    "number": "constant.numeric",
    "unit": "constant.numeric.unit",
    "keyword": "keyword.control",
    "word": "keyword.operator.word",
    "operator": "keyword.operator",
    "function": "entity.name.function",
    "name": "variable.other",
    "punctuation": "punctuation",
}


class Rule(NamedTuple):
    """A pattern, and the category of each of its groups."""

    pattern: str
    categories: tuple[str, ...]


def rules() -> list[Rule]:
    """The first that matches wins. No word is reserved, so a keyword is known by its place."""
    statements = "|".join(words_of(*STATEMENT_TERMINALS, "WHERE"))
    infixes = "|".join(words_of(*INFIXES))
    signs = "|".join(map(pattern_of, SIGNS))
    number, unit, name = (pattern_of(terminal) for terminal in ("NUMBER", "UNIT", "NAME"))
    return [
        Rule(f"({pattern_of('COMMENT')})", ("comment",)),
        Rule(f"({pattern_of('TEXT')})", ("text",)),
        Rule(f"({pattern_of('QUOTED_NAME')})", ("name",)),
        Rule(
            rf"(^|[{{;])([ \t]*)({statements})\b(?![ \t]*=)([ \t]*)",
            ("punctuation", "space", "keyword", "space"),
        ),
        Rule(rf"({number})([ \t]*)({unit})", ("number", "space", "unit")),
        Rule(f"({number})", ("number",)),
        Rule(
            rf"(?<=[\w`\")\]%?])([ \t]+)({infixes})\b(?=[ \t]*[^\s=;,)\]}}])([ \t]*)",
            ("space", "word", "space"),
        ),
        Rule(f"({'|'.join(map(pattern_of, SELF_EVIDENT))})", ("word",)),
        Rule(rf"({name})(?=[ \t]*\()", ("function",)),
        Rule(f"({name})", ("name",)),
        Rule(f"({signs})", ("operator",)),
        Rule(r"([\[\](){},;.])", ("punctuation",)),
    ]


def textmate_grammar() -> dict[str, Any]:
    patterns = [
        {
            "match": rule.pattern,
            "captures": {
                str(group): {"name": f"{SCOPES[category]}.sclang"}
                for group, category in enumerate(rule.categories, start=1)
                if category in SCOPES
            },
        }
        for rule in rules()
    ]
    return {
        "name": "sclang",
        "scopeName": "source.sclang",
        "fileTypes": ["sc"],
        "patterns": patterns,
    }


if __name__ == "__main__":
    print(json.dumps(textmate_grammar(), indent=2))
