import csv
import io
import json
import signal
import subprocess
import sys

import pytest

import sclang
from tests.running import ROOT, SPECS, command

SPEC = SPECS / "multiple_baseline.sc"
DATA = SPECS / "reading_simulated.csv"


@pytest.fixture
def copy(tmp_path):
    for path in (SPEC, DATA):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    return tmp_path / SPEC.name


def g_of(*words):
    return json.loads(command("run", *words, "--format", "json").out)["rows"][0]["estimate"]


def test_every_format_holds_the_figure_of_the_api():
    g = sclang.load(SPEC).run()["reading.g"].estimate
    assert g_of(SPEC) == g
    table = csv.DictReader(io.StringIO(command("run", SPEC, "--format", "csv").out))
    assert float(next(table)["estimate"]) == g
    assert f"{g:.3f}" in command("run", SPEC).out


def test_a_failure_is_json_too(copy):
    copy.write_text(SPEC.read_text().replace("MB3", "MB9").replace("increase", "increse"))
    status, out, _ = command("run", copy, "--format", "json")
    found = json.loads(out)
    assert (status, found["format"], found["rows"]) == (1, 1, [])
    assert [(own["severity"], own["line"]) for own in found["diagnostics"]] == [
        ("error", 6),
        ("error", 9),
    ]


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["run"],
        ["run", SPEC, "--data", "x"],
        ["run", SPEC, "-o", "a.exe"],
        ["run", SPEC, "--workers", "0"],
        ["init", "a.csv", "b.csv", "--output", "both.sc"],
    ],
)
def test_wrong_usage_exits_with_2(words):
    assert command(*words).status == 2


def test_data_replaces_the_file(tmp_path):
    fewer = tmp_path / "fewer.csv"
    fewer.write_text(
        "".join(line for line in DATA.read_text().splitlines(True) if "Case 6" not in line)
    )
    expected = sclang.load(SPEC).run({"reading": fewer})["reading.g"].estimate
    assert g_of(SPEC, "--data", f"reading={fewer}") == expected != g_of(SPEC)
    assert "did you mean `reading`" in command("run", SPEC, "--data", f"readng={fewer}").err


def test_output_never_replaces_an_input(copy):
    data = copy.with_name(DATA.name)
    copy.with_name("link.csv").symlink_to(data)
    for output in (data, copy.with_name("link.csv"), copy):
        status, _, said = command("run", copy, "--format", "csv", "--output", output)
        assert status == 1 and "[unwritable-output]" in said
        assert "one of the inputs" in " ".join(said.split())
    assert (data.read_bytes(), copy.read_bytes()) == (DATA.read_bytes(), SPEC.read_bytes())


def test_a_failed_run_leaves_the_earlier_output(copy):
    output = copy.with_name("out.json")
    assert command("run", copy, "-o", output).status == 0
    earlier = output.read_text()
    copy.with_name(DATA.name).unlink()
    assert command("run", copy, "-o", output).status == 1
    assert output.read_text() == earlier
    assert sorted(path.name for path in copy.parent.iterdir()) == [SPEC.name, "out.json"]


@pytest.mark.parametrize("label", ["=1+1", "+A1", "-A1", "@SUM(A1)"])
def test_a_label_is_never_a_formula_in_csv(copy, label):
    copy.with_name(DATA.name).write_text(DATA.read_text().replace("Case 1", label))
    rows = csv.DictReader(io.StringIO(command("run", copy, "--format", "csv").out))
    assert {row["case"] for row in rows if label in row["case"]} == {f"'{label}"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spec_as_notepad_saves_it(copy, encoding):
    text = SPEC.read_text().replace(" = ", "\u00a0=\t").replace("pupils", "ni\u00f1os")
    copy.write_text(text, encoding, newline="\r\n")
    assert g_of(copy) == g_of(SPEC)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ('"baseline"', "\u201cbaseline\u201d", "left double quotation mark"),
        ('"baseline"', '"baseline\u201d', "right double quotation mark"),
        ("A = 4", "A = \u22124", "minus sign"),
        ("A = 4", "A = \u20134", "en dash"),
        ("MB3", "MB3\u200b", "zero width space"),
    ],
)
def test_a_character_from_word_is_named(copy, old, new, name):
    copy.write_text(SPEC.read_text().replace(old, new), "utf-8")
    status, _, said = command("run", copy)
    assert status == 1 and name in said and said.count("error[") == 1


def test_compile_shows_the_ir_and_the_plan():
    assert "bc_smd(model = MB3, method = reml" in command("compile", SPEC).out
    assert "reading.g = #" in command("compile", SPEC, "--emit", "plan").out
    plan = json.loads(command("compile", SPEC, "--emit", "plan", "--format", "json").out)
    assert [output["result"] for output in plan["outputs"]] == ["reading.g", "reading.overlap"]


def test_checking_a_spec_alone_imports_no_numpy():
    code = "import sys; from sclang.cli import execute; execute(sys.argv[1:]); print(*sys.modules)"
    for spec in SPECS.glob("*.sc"):
        words = [sys.executable, "-c", code, "check", "--no-data", spec]
        printed = subprocess.check_output(words, cwd=ROOT, text=True)
        assert "no errors" in printed and "numpy" not in printed.split(), spec.name


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_watch_runs_again_after_each_change(copy):
    # Each read blocks, so the alarm ends a watcher that has gone quiet.
    code = "import signal, sclang.cli; signal.alarm(60); sclang.cli.main()"
    words = [sys.executable, "-c", code, "run", copy, "--watch"]
    with subprocess.Popen(
        words, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as watcher:

        def next_run():
            lines = []
            for line in watcher.stdout:
                if line.startswith("Watching"):
                    break
                lines.append(line)
            return "".join(lines)

        assert "Case 1" in next_run()
        copy.write_text("study {")
        assert "error[" in next_run()
        copy.write_text(SPEC.read_text())
        assert "Case 1" in next_run()
        copy.with_name(DATA.name).write_text(DATA.read_text().replace("Case 1", "Ada"))
        assert "Ada" in next_run()
        watcher.send_signal(signal.SIGINT)
        assert "Traceback" not in next_run()
    assert watcher.returncode == 130
