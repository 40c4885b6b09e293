"""Both colourings are held to what the real parser makes of each token."""

import json

import onigurumacffi
import pytest
from pygments.lexers import get_lexer_by_name

from sclang.authoring.formatting import tokens_of
from sclang.authoring.highlighting import INFIXES, SCOPES, SELF_EVIDENT, SIGNS, textmate_grammar
from sclang.authoring.pygments_lexer import TOKENS
from sclang.syntax.grammar import STATEMENT_TERMINALS, lark_parser
from tests.corpus import TEXTS
from tests.running import ROOT

CATEGORIES = {
    **dict.fromkeys((*STATEMENT_TERMINALS, "WHERE"), "keyword"),
    **dict.fromkeys((*INFIXES, *SELF_EVIDENT), "word"),
    **dict.fromkeys((*SIGNS, "RANGE"), "operator"),
    **dict.fromkeys(("NAME", "QUOTED_NAME"), "name"),
    **dict.fromkeys(
        ("LPAR", "RPAR", "LSQB", "RSQB", "LBRACE", "RBRACE", "COMMA", "DOT"), "punctuation"
    ),
    **{"NUMBER": "number", "UNIT": "unit", "TEXT": "text"},
}
UNRESERVED = """study s {
  data "a#b" { case = data; time = step; phase = estimate; outcome = over; where given not in [1] }
  estimate check = f(model = by, s = 2 s..1e1 min step 5 s) given not x over model in [a, b]
}
"""


def by_pygments(text):
    category = {token: name for name, token in TOKENS.items()}
    found = get_lexer_by_name("sclang").get_tokens_unprocessed(text)
    return {at: (category[token], value) for at, token, value in found}


def by_textmate(text):
    """Line by line, with the regular expression engine that editors use."""
    patterns = json.loads((ROOT / "editors" / "sclang.tmLanguage.json").read_text())["patterns"]
    search = onigurumacffi.compile_regset(*(pattern["match"] for pattern in patterns)).search
    category = {f"{scope}.sclang": name for name, scope in SCOPES.items()}
    found, start = {}, 0
    for line in text.split("\n"):
        index, match = search(line, 0)
        while match:
            for group, capture in patterns[index]["captures"].items():
                found[start + match.start(int(group))] = (
                    category[capture["name"]],
                    match[int(group)],
                )
            index, match = search(line, match.end())
        start += len(line) + 1
    return found


@pytest.mark.parametrize("colouring", [by_pygments, by_textmate])
def test_colours_agree_with_the_parser(colouring):
    for text in [UNRESERVED, *TEXTS]:
        coloured = colouring(text)
        for token in tokens_of(text):
            category, value = coloured[token.start_pos]
            category = "name" if category == "function" else category
            assert (category, value) == (CATEGORIES[token.type], token.value), token.line


def test_every_terminal_that_users_write_has_a_colour():
    others = {"COMMENT", "_SEP", "DECLARATION", "_WHEN"}
    terminals = {own.name for own in lark_parser().terminals if "IGNORE" not in own.name}
    assert terminals - others == set(CATEGORIES)


def test_the_shipped_textmate_grammar_is_current():
    shipped = (ROOT / "editors" / "sclang.tmLanguage.json").read_text()
    assert json.loads(shipped) == textmate_grammar()
