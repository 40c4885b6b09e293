"""The benchmarks still fit the language, and their table tells the truth. Nothing is timed."""

import pytest

import sclang
from benchmarks import groups, language, page, reliability, reports, simulation, targets
from benchmarks import single_case as cases
from benchmarks.job import Cost

FAMILIES = cases, groups, language, reliability, reports, simulation


@pytest.mark.parametrize("job", [job for own in FAMILIES for job in own.JOBS], ids=lambda j: j.name)
def test_each_spec_is_sound(job):
    assert sclang.compile(job.spec(job.usual) if callable(job.spec) else job.spec).ir.studies


@pytest.mark.parametrize(
    ("costs", "is_met"),
    [([Cost(1, 1, 1, 4.1)], True), ([Cost(1, 1, 1, 3.9)], False), (None, False)],
)
def test_a_slow_or_failed_job_misses_its_target(costs, is_met):
    assert targets.judge({cases.LASKI.name: costs})[0].is_met == is_met


def test_writing_replaces_only_the_tables(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "PAGE", tmp_path / "speed.md")
    page.PAGE.write_text(f"above\n{page.START}\nold\n{page.END}\nbelow\n")
    page.write(["new"])
    assert page.PAGE.read_text() == f"above\n{page.START}\nnew\n\n{page.END}\nbelow\n"
