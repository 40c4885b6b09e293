"""Runs the examples in the README and in docs/, from a folder that holds a copy of specs/.

    ```sc           a whole spec, which must run; its paths start from specs/
    ```sc error     a whole spec, which must be refused
    ```sc fragment  statements of a study, which must parse
    ```python       run; the blocks of one page share their names
    ```console      each `$ sclang ...` line is run, and must print the lines under it
    ```text output  lines that the block before it must print

In shown output, `...` stands for anything left out.
"""

import contextlib
import io
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sclang.syntax.parser import parse
from tests.running import ROOT, SPECS, command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
TESTED = ("sc", "python", "console")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def assert_shows(printed, shown):
    rest = " ".join(printed.split())
    for part in filter(None, (" ".join(part.split()) for part in shown.split("..."))):
        assert part in rest, f"the page shows\n{shown}\nbut the example prints\n{printed}"
        rest = rest.partition(part)[2]


def run_example(kind, text, names):
    if kind == "sc fragment":
        assert parse(f"study example {{\n{text}}}", "fragment")
    elif kind in ("sc", "sc error"):
        Path("specs/example.sc").write_text(text, encoding="utf-8")
        status, out, err = command("run", "specs/example.sc")
        assert status == (kind == "sc error"), text + err
        return out + err
    elif kind == "python":
        with contextlib.redirect_stdout(io.StringIO()) as out:
            exec(text, names)
        return out.getvalue()
    elif kind == "console":
        for line, shown in re.findall(r"^\$ sclang (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            status, out, err = command(*shlex.split(line, comments=True))
            assert status == ("error[" in shown), line + err
            assert_shows(out + err, shown)
    return ""


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(kind.partition(" ")[0] in TESTED for kind, _ in examples(page))],
    ids=name_of,
)
def test_examples_do_what_the_page_says(page, tmp_path, monkeypatch):
    shutil.copytree(SPECS, tmp_path / "specs")
    monkeypatch.chdir(tmp_path)
    names, printed = {}, ""
    for kind, text in examples(page):
        if kind == "text output":
            assert_shows(printed, text)
        else:
            printed = run_example(kind, text, names)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_an_estimand_is_added_as_the_architecture_page_says(tmp_path):
    shutil.copytree(ROOT / "sclang", tmp_path / "sclang")
    (tmp_path / "stdlib").symlink_to(tmp_path / "sclang" / "stdlib")
    for kind, text in examples(ROOT / "docs" / "architecture.md"):
        if path := kind.partition(" ")[2]:
            (tmp_path / path).write_text(text, encoding="utf-8")
    words = [sys.executable, "-m", "sclang", "run", "spread.sc", "--format", "markdown"]
    assert "The range changed by 4" in subprocess.check_output(words, cwd=tmp_path, text=True)


def test_the_readme_shows_the_demo():
    demo = (SPECS / "multiple_baseline.sc").read_text(encoding="utf-8")
    assert ("sc", demo) in examples(ROOT / "README.md")
