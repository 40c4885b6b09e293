import io
import re

import pytest

import sclang
from sclang.authoring.examples import examples
from tests.running import SPECS, command


class Terminal(io.StringIO):
    def isatty(self):
        return True


def sheet(folder, orders, header="Pupil,Session no.,Condition,Words correct score"):
    lines = [
        f"{name},{time},{phase},{10 + 9 * (phase == 'B') + (time * 7 + case) % 5 + 3 * case}"
        for case, (name, order) in enumerate(zip(("Ann", "Bo", "Cy"), orders, strict=True))
        for time, phase in enumerate(order, start=1)
    ]
    path = folder / "Class 3.csv"
    path.write_text("\n".join([header, *lines]))
    return path


STAGGERED = ["AAAAABBBBBBBBB", "AAAAAAABBBBBBB", "AAAAAAAAABBBBB"]


@pytest.mark.parametrize(
    ("orders", "design"),
    [
        (STAGGERED, "multiple_baseline"),
        (["AAABBBAAABBB"] * 3, "reversal"),
        (["ABBABAABAB"] * 3, "alternating"),
    ],
)
def test_answers_at_a_terminal_give_a_spec_that_runs(orders, design, tmp_path, monkeypatch):
    data = sheet(tmp_path, orders)
    monkeypatch.setattr("sys.stdin", Terminal("1\nwhat?\n2\n1\n1\n"))
    assert command("init", data).status == 0
    spec = data.with_suffix(".sc")
    assert f"design {design}" in spec.read_text()
    results = sclang.load(spec).run()
    assert results["class_3.g"].estimate > 0
    assert results["class_3.overlap"].row(case="Ann").estimate == 1
    assert command("fmt", "--check", spec).status == 0


def test_what_must_not_be_guessed_is_left_for_check_to_point_to(tmp_path, monkeypatch):
    data = sheet(tmp_path, STAGGERED, "Pupil,Session no.,Condition,wpm")
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n2\n1\n1\n"))
    command("init", data)
    spec = data.with_suffix(".sc")
    assert "outcome = wpm" in spec.read_text() and '"A" (21 rows)' in spec.read_text()
    gaps = [(found.code, re.findall("`(.*?)`", found.message)[0]) for found in sclang.check(spec)]
    assert gaps == [("gap", name) for name in ("baseline", "treatment", "recording", "improvement")]


def test_an_existing_spec_is_kept(tmp_path):
    data = sheet(tmp_path, STAGGERED)
    data.with_suffix(".sc").write_text("mine")
    assert command("init", data).status == 1
    assert data.with_suffix(".sc").read_text() == "mine"


@pytest.mark.parametrize("name", examples())
def test_an_example_comes_with_all_that_it_reads(name, tmp_path):
    assert command("init", "--example", name, "-o", tmp_path / "new").status == 0
    copy = tmp_path / "new" / f"{name}.sc"
    assert copy.read_text() == (SPECS / copy.name).read_text()
    assert command("check", copy).status == 0


def test_an_edited_example_is_kept(tmp_path):
    (tmp_path / "reversal.sc").write_text("mine")
    assert command("init", "--example", "reversal", "-o", tmp_path).status == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
