"""Results to a file and back, and files from the first release."""

import json
import math
import os
import pickle
from dataclasses import dataclass
from pathlib import Path

import pytest

import sclang
from sclang.interchange.results import _adapter, _plain
from tests.embedding.samples import EVERYTHING, READING
from tests.running import SPECS, command

STORED = Path(__file__).parent / "format_1"
SPEC = (
    READING.replace("outcome = outcome", "outcome = outcome; where time != 3")
    % """
  estimate g = bc_smd(MB1) over B in [8, 9], interval in [symmetric, noncentral]
  estimate d = within_case_smd() over bias_correct in [true, false]
  estimate gain = mean_difference()
  estimate overall = pool(within_case_smd())
  power chance = simulate(gain, replicates = 50)
  let idle = 1
"""
    + """
study weak {
  design instrumental
  data { outcome = [1, 3, 2, 5, 4, 7, 1, 6]; exposure = [1, 2, 2, 1, 3, 1, 2, 3]
    instruments = [0, 0, 0, 0, 1, 1, 1, 1] }
  estimate effect = complier_effect() given as_if_random, exclusion, monotonicity
}"""
)


@pytest.fixture(scope="module")
def results():
    return sclang.compile(SPEC, SPECS).run()


def whole(results):
    """As text, so that 1 differs from 1.0 and NaN equals itself."""
    return repr((results.rows, results.diagnostics, results.accounts, dict(results.calls)))


def test_results_are_saved_whole(results, tmp_path):
    assert any(math.inf in row and -math.inf in row for row in results.rows)
    assert results.diagnostics
    assert results.accounts[0].reasons
    results.save(tmp_path / "a.json")
    for again in (sclang.load_results(tmp_path / "a.json"), pickle.loads(pickle.dumps(results))):
        assert whole(again) == whole(results)
        assert again.record == results.record
        assert again.to_text(details=True) == results.to_text(details=True)
    json.loads((tmp_path / "a.json").read_text(), parse_constant=pytest.fail)


def test_the_commands_json_loads(results, tmp_path):
    (tmp_path / "a.json").write_text(results.to_json(), "utf-16")
    assert whole(sclang.load_results(tmp_path / "a.json")) == whole(results)
    (tmp_path / "b.json").write_text(command("run", tmp_path / "no.sc", "--format", "json").out)
    assert sclang.load_results(tmp_path / "b.json").failed


def test_a_long_list_of_faulty_rows_is_kept(tmp_path):
    table = {
        "case": ["a"] * 1500,
        "time": range(1500),
        "phase": ["what"] * 1500,
        "outcome": [1] * 1500,
    }
    program = sclang.compile(READING % "estimate n = nap()")
    failed = program.run({"reading": table}, strict=False)
    failed.save(tmp_path / "a.json")
    assert sclang.load_results(tmp_path / "a.json").diagnostics == failed.diagnostics


def test_a_record_keeps_what_json_lacks():
    @dataclass(frozen=True)
    class Curve:
        points: tuple[float | None, ...]
        file: str

    curve = Curve((math.inf, -math.inf, math.nan, None), "caf\udce9.csv")
    plain = json.loads(json.dumps(_plain(curve), allow_nan=False))
    assert repr(_adapter(Curve).validate_python(plain)) == repr(curve)


def test_a_failed_save_leaves_the_old_file(results, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.json").write_text("old")
    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(sclang.SpecError, match=r"No\s+space\s+left"):
        results.save(tmp_path / "a.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format": 1', '"format": 7', "from a newer sclang"),
        ('"rows"', '"studies"', "holds a program, not results"),
        ('"primary": true', '"primary": []', r"`rows\[0\].primary`"),
        ('"quantity"', '"amount"', r"`rows\[0\].quantity` is missing"),
        ('{"row": ', '{"row": 9999', "names no row"),
        ('"calls"', "", "not sound JSON"),
    ],
)
def test_damaged_results_are_refused_in_words(results, tmp_path, old, new, said):
    (tmp_path / "a.json").write_text(results.to_json().replace(old, new, 1))
    with pytest.raises(sclang.SpecError, match=said):
        sclang.load_results(tmp_path / "a.json")


def test_files_in_format_1_still_open(monkeypatch):
    """Until the first release, `RECORD=1` rewrites them. After it they must never change."""
    if os.environ.get("RECORD"):
        monkeypatch.chdir(SPECS)
        program = sclang.compile(SPEC, ".")
        program.run().save(STORED / "results.json")
        (STORED / "program.json").write_text(program.to_json())
        (STORED / "every_node.json").write_text(sclang.compile(EVERYTHING).to_json())
    saved = sclang.load_results(STORED / "results.json")
    fresh = sclang.from_json((STORED / "program.json").read_text(), SPECS).run()
    assert saved.record.provenance is not None
    assert saved["weak.effect"].ci_upper == math.inf
    for name in ("reading.g", "reading.d", "reading.overall", "weak.effect"):
        assert [row.estimate for row in fresh[name].select()] == pytest.approx(
            [row.estimate for row in saved[name].select()], rel=1e-5
        )
    assert len(sclang.load(STORED / "every_node.json").ir.studies) == 7


@pytest.mark.parametrize(
    ("content", "code"),
    [("{", "bad-json"), ('{"format": 2}', "newer-format"), (None, "unreadable-json")],
)
def test_each_way_of_not_opening_has_its_code(tmp_path, content, code):
    if content:
        (tmp_path / "a.json").write_text(content)
    with pytest.raises(sclang.SpecError) as caught:
        sclang.load_results(tmp_path / "a.json")
    assert [found.code for found in caught.value.diagnostics] == [code]
