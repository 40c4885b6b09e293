"""Sound specs to try the tools on, and ways to damage them."""

import re

from hypothesis import strategies as st

from sclang.authoring import glossary
from tests.running import SPECS
from tests.shared import SHARED

PATHS = [*sorted(SPECS.rglob("*.sc")), *sorted(SHARED.glob("conformance/*/*.sc"))]
TEXTS = [path.read_text(encoding="utf-8") for path in PATHS]

_PIECE = re.compile(r'"[^"\n]*"|\w+(?:\.\d+)?|\.\.|[<>=!]=|\s+|.')
_ODD = [
    *'{}()[];,=?:^*/+-.%#"`\n\0\u2212\u201c\u00a0\u0663',
    *("..", "==", "<=", ">=", " in ", " not ", " and ", " or ", " by ", " step ", " within "),
    *("0", "-1", "0.5", "1e999", "1e-999", "1e15", "99999999999999999999", "10 s", "0 s", "200%"),
    *('""', '"x"', "[]", "[[]]", "[1, 2]", "1..3", "3..1", "1..1e9", "0..1 step 0", "1/0", "0^-1"),
    *("true", "a.b", "f()", "`a b`", "(-8)^0.5", "9^9^9", "?"),
]


def pieces_of(text):
    return _PIECE.findall(re.sub("#.*", "", text))


_VOCABULARY = [name for name in glossary.names() if "-" not in name]


@st.composite
def damaged_specs(draw):
    """A sound spec in which a few pieces were replaced, dropped or repeated."""
    pieces = pieces_of(draw(st.sampled_from(TEXTS)))
    words = [at for at, piece in enumerate(pieces) if piece[0].isalnum() or piece[0] == '"']
    anything = st.one_of(map(st.sampled_from, (_ODD, _VOCABULARY, pieces)))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.sampled_from(words) | st.integers(0, len(pieces) - 1))
        kept = draw(st.sampled_from(["{1}", "{1}", "{1}", "", "{0} {1}", "{0}({1})", "[{0}, {1}]"]))
        pieces[at] = kept.format(pieces[at], draw(anything))
    return "".join(pieces)
