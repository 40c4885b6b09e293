"""What a spec can reach, and how quickly an outsize one is refused."""

import os
import subprocess
import sys

import pytest

import sclang
from sclang.syntax.grammar import _private_cache
from tests.running import ROOT, SPECS, unwrapped

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")

STUDY = """study a {{
  design multiple_baseline
  data "{}" {{ case = case; time = time; phase = phase; outcome = outcome }}
  phases {{ baseline = "baseline"; treatment = "treatment" }}
  estimate g = bc_smd(MB1) {}
}}"""


@pytest.fixture
def inner(tmp_path):
    """A folder with the same two files inside and outside it."""
    for folder in (tmp_path, tmp_path / "inner"):
        folder.mkdir(exist_ok=True)
        (folder / "d.csv").write_bytes((SPECS / "reading_simulated.csv").read_bytes())
        (folder / "other.sc").write_text(STUDY.format("d.csv", ""))
    return tmp_path / "inner"


def refused_code(text, *folder):
    with pytest.raises(sclang.SpecError) as caught:
        sclang.compile(text, *folder).run()
    (error,) = (found for found in caught.value.diagnostics if found.severity == "error")
    return error.code


@pytest.mark.parametrize("way_out", ["../", "..\\", "sub/../../", "{outer}/", "link/"])
def test_a_confined_spec_stays_in_its_folder(inner, way_out):
    (inner / "link").symlink_to(inner.parent)
    (inner / "sub").mkdir()
    prefix = way_out.format(outer=inner.parent)
    text = STUDY.format(prefix + "d.csv", "")
    assert refused_code(text, inner) == "outside-folder"
    assert refused_code(f'use "{prefix}other.sc"', inner) == "outside-folder"
    assert sclang.compile(text, inner, confine=False).run()["a.g"].estimate > 0
    (inner / "spec.sc").write_text(text)
    assert [d.code for d in sclang.check(inner / "spec.sc", confine=True)] == ["outside-folder"]


def test_a_confined_spec_reads_its_own_folder_and_what_the_caller_gives(inner):
    own = sclang.load(inner / "other.sc", confine=True).run()
    given = sclang.compile(STUDY.format("../d.csv", ""), inner).run({"a": inner.parent / "d.csv"})
    assert own["a.g"].estimate == given["a.g"].estimate


def test_text_without_a_folder_reads_no_file(inner, monkeypatch):
    monkeypatch.chdir(inner)
    assert refused_code(STUDY.format("d.csv", "")) == "no-folder"
    assert refused_code(STUDY.format(inner / "d.csv", "")) == "no-folder"
    assert refused_code('use "other.sc"') == "unreadable-spec"


@posix_only
def test_no_cache_is_kept_where_others_can_write(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert _private_cache("grammar").startswith(str(tmp_path))
    (tmp_path / "sclang").chmod(0o777)
    assert _private_cache("grammar") is None


DOUBLING = "".join(f"let a{n} = a{n + 1} + a{n + 1}\n" for n in range(25)) + "let a25 = 1\n"
OUTSIZE = {
    "size": lambda: "# padding\n" * 300_000,
    "brackets": lambda: "let a = " + "[" * 100_000 + "]" * 100_000,
    "operations": lambda: "let a = " + " + ".join("1" * 5_000),
    "doubling": lambda: DOUBLING + STUDY.format("d.csv", "over B in [a0]"),
    "range": lambda: STUDY.format("d.csv", "over B in 1..1e12"),
    "sweep": lambda: STUDY.format("d.csv", "over A in 1..5000, B in 6000..9000"),
    "use": lambda: 'use "1.sc"',
}


@posix_only
@pytest.mark.parametrize("way", OUTSIZE)
def test_a_spec_past_a_limit_is_refused_within_little_time_and_memory(way, tmp_path):
    for number in range(1, 50):
        (tmp_path / f"{number}.sc").write_text(f'use "{number + 1}.sc"')
    (tmp_path / "spec.sc").write_text(OUTSIZE[way]())
    capped = 'ulimit -t 10 -d 400000; exec "$0" -m sclang check --no-data "$1"'
    done = subprocess.run(
        ["bash", "-c", capped, sys.executable, tmp_path / "spec.sc"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1 and "past the limit" in unwrapped(done.stderr), done.stderr[-2000:]
