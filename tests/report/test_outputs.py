"""`--output` and `--figures`, and what reaches a terminal."""

import os
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

import sclang
from tests.report.runs import simulated, study
from tests.running import ROOT, command

ACCENTED = ["Jose\u0301", "\u0141ucja"]


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pandas.DataFrame(simulated(ACCENTED)).to_csv("a.csv", index=False)
    Path("a.sc").write_text(study(file="a.csv"))
    return "a.sc"


def figure_names(spec):
    return [exhibit.name for exhibit in sclang.load(spec).run().record.exhibits]


def printed(spec, encoding, *words):
    words = [sys.executable, "-m", "sclang", "run", Path(spec).resolve(), *words]
    return subprocess.check_output(words, cwd=ROOT, env=os.environ | {"PYTHONIOENCODING": encoding})


@pytest.mark.parametrize(
    ("name", "start"), [("r.HTML", b"<!DOCTYPE html>"), ("r.md", b"# Results"), ("r.xlsx", b"PK")]
)
def test_the_ending_chooses_the_format(spec, name, start):
    assert command("run", spec, "--output", name) == (0, "", "")
    assert Path(name).read_bytes().startswith(start)


def test_a_report_is_the_same_from_any_folder(spec):
    assert command("run", spec, "--format", "html").out == (
        sclang.load(Path(spec).resolve()).run().to_html()
    )


def test_a_report_with_a_failed_result_is_written_and_the_run_fails(spec):
    Path(spec).write_text(study(file="a.csv") + study("lost", "lost.csv"))
    assert command("run", spec, "--output", "r.md").status == 1
    assert "Not computed" in Path("r.md").read_text("utf-8")


@pytest.mark.parametrize(("format", "mark"), [("svg", b"<svg"), ("png", b"PNG"), ("pdf", b"%PDF")])
def test_figures_go_to_a_new_folder(spec, format, mark):
    status, out, _ = command("run", spec, "--figures", "new/figures", "--figure-format", format)
    files = sorted(Path("new/figures").iterdir())
    assert status == 0 and "s.d = nap()" in out
    assert [file.name for file in files] == sorted(f"{own}.{format}" for own in figure_names(spec))
    assert files and all(mark in file.read_bytes()[:400] for file in files)


def test_a_figure_replaces_neither_an_input_nor_the_output(spec):
    last, data = f"{figure_names(spec)[-1]}.svg", Path("a.csv").read_bytes()
    said = command("run", spec, "--figures", ".", "--format", "csv", "-o", last).err
    assert "it is the `--output` too" in said
    Path(last).symlink_to("a.csv")
    status, _, said = command("run", spec, "--figures", ".", "--output", "r.md")
    assert status == 1 and "one of the inputs" in said and "--figures" in said
    assert Path("a.csv").read_bytes() == data
    assert {path.name for path in Path().iterdir()} == {"a.csv", spec, last}


def test_a_workbook_does_not_replace_the_workbook_that_was_read(spec):
    pandas.read_csv("a.csv").to_excel("a.xlsx", index=False)
    before = Path("a.xlsx").read_bytes()
    assert command("run", spec, "--data", "s=a.xlsx", "--output", "./a.xlsx").status == 1
    assert Path("a.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["--format", "xlsx"], 2, "--output results.xlsx"),
        (["--figure-format", "png"], 2, "needs `--figures DIR`"),
        (["--output", "r.pdf"], 2, ".html"),
        (["--figures", "a.csv/figures"], 1, "a.csv is not a folder"),
    ],
)
def test_what_cannot_be_written_is_said_before_the_run(spec, words, status, said):
    finished = command("run", spec, *words)
    assert (finished.status, finished.out) == (status, "") and said in finished.err


def test_what_is_piped_to_a_program_keeps_its_letters(spec):
    for kind in ("text", "csv"):
        assert "\u0141ucja" in printed(spec, "ascii", "--format", kind).decode("utf-8")


def test_a_plain_run_imports_no_library_of_the_report(spec):
    code = "import sys; from sclang.cli import execute; execute(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", code, "run", Path(spec).resolve()]
    imported = set(subprocess.check_output(words, cwd=ROOT).split())
    assert not imported & {b"jinja2", b"xlsxwriter", b"matplotlib"}
