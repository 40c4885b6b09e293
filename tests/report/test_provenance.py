import hashlib
from importlib.metadata import version
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas
import pytest

import sclang
from sclang.tables import opening
from tests.report.runs import simulated, study
from tests.running import SPECS, refusal


def save(path, table):
    path.parent.mkdir(exist_ok=True)
    pandas.DataFrame(table).to_csv(path, index=False)
    return path


def hash_of(table):
    return sclang.compile(study()).run({"s": table}).record.provenance.data[0].sha256


def test_a_file_is_hashed_as_it_was_read(tmp_path):
    path = save(tmp_path / "a.csv", simulated("ab"))
    expected = hashlib.sha256(path.read_bytes()).hexdigest()
    results = sclang.compile(study(file="a.csv"), tmp_path).run()
    path.unlink()
    provenance = results.record.provenance
    assert [(own.file, own.sha256) for own in provenance.data] == [("a.csv", expected)]
    assert provenance.version == version("sclang")


def test_a_file_that_is_saved_while_it_is_read_is_refused(tmp_path, monkeypatch):
    def then_saved(path, wanted, read=opening.read_delimited):
        table = read(path, wanted)
        save(path, simulated("abc"))
        return table

    save(tmp_path / "a.csv", simulated("ab"))
    monkeypatch.setattr(opening, "read_delimited", then_saved)
    (found,) = refusal(study(file="a.csv"), tmp_path)
    assert "changed during the run" in found.message


def test_a_table_is_hashed_as_it_was_read():
    table = {name: np.array(cells) for name, cells in simulated("ab").items()}
    results = sclang.compile(study()).run({"s": table})
    table["outcome"][0] += 1e-9
    (read,) = results.record.provenance.data
    assert read.sha256 == hash_of(simulated("ab")) != hash_of(table)
    assert (read.file, read.columns) == (None, ("case", "outcome", "phase", "time"))


def test_the_hash_of_a_table_is_of_the_cells_that_were_read():
    table = simulated("ab")
    frame = pandas.DataFrame(table).iloc[:, ::-1].assign(spare=1).astype({"time": "int8"})
    assert hash_of(frame) == hash_of(table) != hash_of(simulated("ac"))


def test_seeds_are_those_used_at_each_point():
    text = """use "planning.sc"
    let first = 10
    study t {
      design multiple_baseline
      schedule { cases = 3; sessions = 12 }
      population { var(level) = 0.4; var(error) = 0.6 }
      estimate g = bc_smd(MB1)
      power by_default = simulate(g, replicates = 100)
      power swept = simulate(g, replicates = 100) over seed in [3, 4]
      power worked_out = simulate(g, replicates = 100, seed = first + 1) over first in [20, 30]
      sensitivity built_on = by_default over cases in [3, 4]
    }"""
    provenance = sclang.compile(text, SPECS).run().record.provenance
    seeds = {"by_default": (1,), "swept": (3, 4), "worked_out": (21, 31), "built_on": (1,)}
    assert provenance.seeds == {f"t.{name}": own for name, own in seeds.items()}
    assert [spec.name for spec in provenance.specs] == [None, "planning.sc"]


@pytest.mark.parametrize("format", ["html", "markdown", "xlsx"])
def test_no_folder_of_the_machine_is_named(tmp_path, format):
    home = tmp_path / "private home"
    table = simulated("abc") | {"paper": ["x"] * 16 + ["y"] * 8}
    table["outcome"][-1] = "absent"
    given = save(home / "given.csv", table)
    pandas.DataFrame(table).to_excel(home / "book.xlsx", sheet_name="One")
    (home / "used.sc").write_text("let unused = 1")
    (home / "work").mkdir()
    (spec := home / "work" / "main.sc").write_text(
        'use "../used.sc"\n'
        + study(roles="study = paper;")
        + study("book", "../book.xlsx", "study = paper;")
        + study("lost", "lost.csv")
    )
    results = sclang.load(spec).run({"s": given}, strict=False)
    written = getattr(results, f"to_{format}")()
    if format == "xlsx":
        written = ZipFile(BytesIO(written)).read("xl/sharedStrings.xml").decode()
    assert all(name in written for name in ("given.csv", "book.xlsx", "lost.csv", "used.sc"))
    assert "private home" not in written + repr(results.record.provenance)
