"""Output and messages that a reader must be able to take in without the spec at hand."""

import pytest

import sclang
from sclang.diagnostics import NOWHERE, Span
from sclang.diagnostics.diagnostic import error
from tests.running import command, run

TYPED = """design reversal
  data { phase = ["A", "B"]; outcome = [[60, 55, 70], [20, 25, 10]] }
  phases { baseline = "A"; treatment = "B" }
  recording partial_interval(active = 10 s, intervals = 60, scale = percent)"""


def test_headings_keep_their_units():
    calls = run(f"""study s {{ {TYPED}
      let shortest = 1 min
      let plain = 90%
      estimate a = log_prevalence_ratio() given mean_duration >= 20 s
      estimate b = log_incidence_ratio() given mean_duration <= 1 min, P(interim < 10 s) <= 25%
      estimate c = log_prevalence_ratio(confidence = plain) given mean_duration >= shortest \
        over shortest in [1 min, 2 min], plain in [90%], active in [10 s]
    }}""").calls
    assert calls["s.a"].endswith("given mean_duration >= 20 s")
    assert calls["s.b"].endswith("mean_duration <= 60 s, P(interim < 10 s) <= 25%")
    assert calls["s.c"].endswith("over shortest (in seconds), plain, active (in seconds)")


def test_a_large_sweep_restates_its_settings_once():
    results = run("""study s {
      design multiple_baseline
      schedule { cases = 3; sessions = 12 }
      population { treatment = 1; var(level) = 0.4; var(error) = 0.6 }
      power p = simulate(bc_smd(MB1), replicates = 4) over sessions in 12..18
    }""")
    text = results.to_text()
    assert text.count("Schedule:") == 1 and "`--details`" in text
    assert text.splitlines()[2].split()[:2] == ["sessions", "power"]
    assert results.to_text(details=True).count("Schedule:") == 7


def review(outcomes):
    """Two studies of three cases, in one block."""
    rows = [
        (s, c, t, int(t > 6 + 2 * c)) for s in ("Lee", "Smith") for c in range(3) for t in range(20)
    ]
    table = dict(
        zip(("study", "case", "time", "phase"), map(list, zip(*rows, strict=True)), strict=True)
    )
    spec = """study s {
      design multiple_baseline
      data { study = study; case = case; time = time; phase = phase; outcome = y }
      phases { baseline = 0; treatment = 1 }
      improvement increase
      estimate g = bc_smd(MB1, toward = increase)
      estimate overall = pool(g)
    }"""
    return run(spec, s=table | {"y": [outcomes(*row) for row in rows]})


def steady(_study, case, time, phase):
    return 5 * phase + case + time * 7 % 5


def test_a_bad_cell_names_its_study():
    results = review(lambda *row: "x" if row == ("Lee", 0, 3, 0) else steady(*row))
    (found,) = (found for found in results.diagnostics if found.code == "not-numbers")
    assert found.message.startswith('in study "Lee", ')


def test_a_pool_names_a_fragile_fit():
    results = review(lambda *row: steady(*row) + (row[0] == "Lee") * row[2] ** 2)
    (note,) = (note for note in results["s.overall"].notes if "fragile" in note)
    assert "Lee" in note and "Smith" not in note
    assert not any("fragile" in note for note in review(steady)["s.overall"].notes)


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("mine.docx", b"PK\x03\x04", "plain text"),
        ("mine.sc", b"PK\x03\x04\x81\x8d\xff", "plain text"),
        ("mine.sc", rb"{\rtf1\ansi study}", "plain text"),
        ("mine.csv", b"case,time\nAnn,1\n", "sclang init"),
    ],
)
def test_a_file_that_is_no_spec_gets_one_remedy(name, content, remedy, tmp_path):
    (tmp_path / name).write_bytes(content)
    (found,) = sclang.check(tmp_path / name)
    assert found.code == "unreadable-spec" and remedy in found.help
    assert command("run", tmp_path / name).status == 1


def test_a_diagnostic_keeps_its_file_unless_given_a_line():
    found = error("code", Span("used.sc"), "what", "remedy")
    assert found.at(NOWHERE).file == found.at(Span("main.sc")).file == "used.sc"
    assert found.at(Span("main.sc", 3, 1)).line == 3
