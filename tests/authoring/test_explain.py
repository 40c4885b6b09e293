"""`sclang explain`, and the reference page."""

import ast
import re
import subprocess
import sys
from argparse import Namespace

import pytest

from sclang.authoring import glossary, reference
from sclang.cli.authoring import explain
from sclang.vocabulary import library
from tests.running import ROOT, SPECS, command

BAD = ROOT / "tests" / "bad"
STUDY = """study s {
  design reversal
  data "absent.csv" { case = case; time = time; phase = phase; outcome = y }
  phases { baseline = "A"; treatment = "B" }
  %s
}"""


def said(*words):
    status, out, err = command("explain", *words)
    assert status == 0, err
    return " ".join(out.split())


def codes_in_source():
    """The first argument of each call that makes a diagnostic, and any `code` that is set."""
    for path in (ROOT / "sclang" / "diagnostics").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                makes = getattr(node.func, "id", "") in ("error", "warning", "reworded")
                values = node.args[:makes] + [k.value for k in node.keywords if k.arg == "code"]
                yield from (value.value for value in values if isinstance(value, ast.Constant))


def test_every_code_is_explained_and_tested():
    assert set(codes_in_source()) == set(glossary.codes())
    recorded = "".join(path.read_text(encoding="utf-8") for path in BAD.rglob("*.txt"))
    earned = {
        path.stem.partition("--")[0] for path in BAD.rglob("*.sc") if path.parent.name != "data"
    }
    # A code that no spec can earn by itself is named by a test of the API or the commands.
    tests = "".join(path.read_text(encoding="utf-8") for path in BAD.parent.rglob("test_*.py"))
    earned |= {code for code in glossary.codes() if f'"{code}"' in tests or f"[{code}]" in tests}
    assert set(re.findall(r"^(?:error|warning)\[(.*?)\]", recorded, re.M)) <= set(glossary.codes())
    assert earned == set(glossary.codes())


def test_each_code_has_a_reason_and_a_way_out():
    for code, text in glossary.codes().items():
        assert re.search(r"\. [A-Z`s]", text) and text.endswith(".") and len(text) < 300, code


def test_every_word_is_explained():
    for name in glossary.names():
        entries = glossary.entries(name)
        assert entries and all(entry.doc.endswith(".") for entry in entries), name
        assert all(len(line) <= 100 for own in entries for line in own.to_text().split("\n")), name


def test_a_word_comes_with_its_use_its_arguments_and_its_claims():
    text = said("log_prevalence_ratio")
    assert "estimate NAME = log_prevalence_ratio()" in text
    assert "`bias_correct`: Whether to correct" in text and "(default `true`)" in text
    assert "With `partial_interval`: bounds given `mean_duration >= ... s`; tighter with" in text
    assert "Needs the roles: `outcome`; `group` or `predictor`; `mediator`" in said(
        "indirect_effect"
    )


def test_an_argument_or_one_of_its_choices_can_be_looked_up():
    assert "`follow_up` in `bc_smd`: The time from A to B" in said("follow_up")
    assert "`method` in `pool`" in said("dersimonian_laird")


def test_with_no_subject_every_word_is_listed(capsys):
    assert explain(Namespace(subject=None)) == 0
    listed = set(re.findall(r"\w+", capsys.readouterr().out))
    assert {name for kind, name in library.sources() if kind != "options"} <= listed


@pytest.mark.parametrize(
    ("subject", "reply"),
    [
        ("bcsmd", "Did you mean `bc_smd`?"),
        ("absent.sc", "no such file"),
        ("x" * 5000, "not a word"),
    ],
    ids=["misspelt", "no file", "long"],
)
def test_an_unknown_subject_is_refused(subject, reply):
    status, out, err = command("explain", subject)
    assert (status, out) == (1, "") and reply in err


def test_a_spec_is_explained_without_its_data(tmp_path):
    spec = tmp_path / "study.txt"
    spec.write_text(STUDY % "estimate g = bc_smd(TR2)")
    text = said(spec)
    assert "s.g = bc_smd(TR2) Between-case standardised mean difference." in text
    assert "Y = (β₀ + u₀[case]) + (β₁ + u₁[case])·T + e" in text


def test_each_recording_shows_the_claims_that_it_needs():
    text = said(SPECS / "meta_analysis.sc")
    assert "From `recording event_count`, given `unchanged(mean_duration)`: a point." in text
    assert "From `recording continuous`, with no claim: a point." in text
    assert "From `recording partial_interval`, given `mean_duration >= 20 s`: only bounds." in text


def test_a_spec_with_mistakes_gets_its_messages():
    status, out, err = command("explain", BAD / "not-identified.sc")
    assert (status, out) == (1, "") and "error[not-identified]" in err


def test_explaining_needs_no_numpy_and_running_reads_no_wording():
    script = f"""
import sys
from sclang.cli import execute
execute(["explain", {str(SPECS / "reversal.sc")!r}])
assert "numpy" not in sys.modules
from sclang.prose.wording import _table
_table.cache_clear()
execute(["run", {str(SPECS / "reversal.sc")!r}])
assert _table.cache_info().currsize == 0
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_the_reference_page_is_current():
    page = (ROOT / "docs" / "vocabulary.md").read_text(encoding="utf-8")
    assert page == reference.page(), "run python -m sclang.authoring.reference docs/vocabulary.md"
    assert all(f"`{name}`" in page for kind in glossary.KINDS for name in glossary.names_of(kind))
