import re

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from sclang import SpecError
from sclang.authoring.formatting import format_spec
from sclang.syntax.parser import parse
from tests.corpus import TEXTS, damaged_specs
from tests.running import SPECS, command

UNTIDY = """

# Mine.
study   a{;design reversal   # ABAB


data "a  #b.csv"{case=`the child`;time=day+ 1;where day not   in[1,- 2] ;}
     # alone
let x=( 10s,
"""


def comments(text):
    return [found.strip() for found in re.findall(r'"[^"\n]*"|`[^`\n]*`|(#.*)', text) if found]


def assert_faithful(text):
    formatted = format_spec(text, "f")
    assert parse(formatted, "f") == parse(text, "f")
    assert comments(formatted) == comments(text)
    assert format_spec(formatted, "f") == formatted


def test_layout():
    rest = "estimate g=pool([ a . x,\n# why\nb.y\n],confidence=90 %)over B in 3 .. 9\n\n}"
    assert format_spec(UNTIDY.replace("let x=( 10s,", "let x=2*( 10s )-1 s") + rest, "f") == (
        "# Mine.\n"
        "study a { design reversal  # ABAB\n"
        "\n"
        '  data "a  #b.csv" { case = `the child`; time = day + 1; where day not in [1, -2] }\n'
        "  # alone\n"
        "  let x = 2 * (10 s) - 1 s\n"
        "  estimate g = pool([a.x,\n"
        "    # why\n"
        "    b.y\n"
        "  ], confidence = 90%) over B in 3..9\n"
        "}\n"
    )


@pytest.mark.parametrize("text", ["", "\n\n", "# only", ";", "let a = 1 # end", "model m {}"])
def test_small_files(text):
    assert_faithful(text)


@settings(max_examples=60)
@given(st.sampled_from(TEXTS), st.randoms(use_true_random=False))
def test_spacing_and_comments_change_no_meaning(text, random):
    endings = ["\n", "\n\n\n", " # a; b {\n", '\n\t# "c\n']
    assert_faithful(re.sub("\n", lambda _: random.choice(endings), text.replace(" = ", "=")))


@settings(max_examples=150, suppress_health_check=[HealthCheck.filter_too_much])
@given(damaged_specs())
def test_whatever_parses_keeps_its_meaning(text):
    try:
        parse(text, "f")
    except SpecError:
        assume(False)
    assert_faithful(text)


def test_the_examples_are_formatted():
    assert command("fmt", "--check", *SPECS.rglob("*.sc")) == (0, "", "")


def test_the_command_rewrites_sound_files_only(tmp_path):
    sound, broken = tmp_path / "sound.sc", tmp_path / "broken.sc"
    sound.write_text("let a=1")
    broken.write_text(UNTIDY)
    assert command("fmt", "--check", sound).status == 1
    assert sound.read_text() == "let a=1"
    status, _, said = command("fmt", broken, sound)
    assert status == 1 and "let x=( 10s," in said
    assert (sound.read_text(), broken.read_text()) == ("let a = 1\n", UNTIDY)
