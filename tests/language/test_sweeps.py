"""`over`: each point is the plain analysis, and the summaries are true of them."""

import pandas as pd
import pytest

import sclang
from tests.running import SPECS, run

READING = """study s {{
  design multiple_baseline; improvement increase
  data "reading_simulated.csv" {{ case = case; time = time; phase = phase; outcome = outcome }}
  phases {{ baseline = "baseline"; treatment = "treatment" }}
  {}
}}"""
INTERVALS = """study s {{
  design multiple_baseline; improvement decrease
  data {{ case = case; time = time; phase = phase; outcome = outcome }}
  phases {{ baseline = "A"; treatment = "B" }}
  recording partial_interval(active = 10 s, intervals = 60, scale = percent)
  {}
}}"""
SCORES = {
    "Ana": [60, 72, 55, 66, 30, 22, 35, 28],
    "Ben": [45, 38, 50, 41, 25, 30, 18, 22],
    "Cai": [80, 68, 75, 85, 20, 35, 30, 25],
}
TABLE = pd.DataFrame(
    {"case": case, "time": at + 1, "phase": "AB"[at // 4], "outcome": score}
    for case, scores in SCORES.items()
    for at, score in enumerate(scores)
)
POOLED = "pool(log_prevalence_ratio(), method = fixed)"


def reading(statements):
    return run(READING.format(statements))["s.r"]


def intervals(statements):
    return run(INTERVALS.format(statements), s=TABLE)["s.r"]


def numbers(row):
    return row.estimate, row.se, row.ci_lower, row.ci_upper, row.bound_lower, row.bound_upper


def test_each_point_is_the_plain_analysis():
    swept = reading(
        "sensitivity r = bc_smd(MB3) over model in [MB3, MB4], A in [3, 4], B in [9, 12]"
    )
    assert len(swept.select()) == 8
    for row in swept.select():
        plain = "times {{ A = {A}; B = {B} }}; estimate r = bc_smd({model})".format(**row.at)
        assert numbers(row) == numbers(reading(plain).row())
    estimates, extent = [row.estimate for row in swept.select()], swept.row(quantity="range")
    assert (extent.bound_lower, extent.bound_upper) == (min(estimates), max(estimates))


def test_a_sweep_over_times_fits_each_model_once():
    text = READING.format("sensitivity r = bc_smd(MB3) over B in 5..14, model in [MB3, MB4]")
    routines = [step.routine for step in sclang.compile(text, SPECS).plan.steps]
    assert (routines.count("data.read"), routines.count("between_case.fit")) == (1, 2)


def test_sets_of_assumptions_are_swept_through_pool():
    claims = {"weak": "mean_duration >= 3 s", "strong": "mean_duration >= 30 s"}
    blocks = "".join(f"assume {name} {{ {claim} }}\n" for name, claim in claims.items())
    swept = intervals(f"{blocks}sensitivity r = {POOLED} over given in [weak, strong]")
    for name, claim in claims.items():
        plain = intervals(f"estimate r = {POOLED} given {claim}")
        assert numbers(swept.row(given=name)) == numbers(plain.row())
        assert swept.row(given=name).assumptions == (claim,)
    assert swept.row(quantity="conclusion_changes").estimate == 1
    assert swept.select(quantity="breakdown") == []


def test_an_inner_argument_and_a_recording_are_swept_through_pool():
    claim = "given mean_duration >= 10 s"
    swept = intervals(
        f"sensitivity r = {POOLED} {claim} over bias_correct in [false], active in [5 s]"
    )
    plain = INTERVALS.format(f"estimate r = {POOLED} {claim}").replace("= 10 s,", "= 5 s,")
    plain = run(plain.replace("ratio()", "ratio(bias_correct = false)"), s=TABLE)["s.r"]
    assert numbers(swept.row()) == numbers(plain.row())


@pytest.mark.parametrize("grid", ["[1 s, 60 s]", "[60 s, 2 s, 30 s]", "1 s..20 s step 1 s"])
def test_the_interval_reaches_zero_at_the_breakdown_whatever_the_grid(grid):
    call = f"{POOLED} given mean_duration >= least"
    swept = intervals(f"let least = 9 s; sensitivity r = {call} over least in {grid}")
    root = swept.row(quantity="breakdown")
    plain = intervals(f"let least = {root.estimate} s; estimate r = {call}")
    assert plain.ci_upper == pytest.approx(0, abs=1e-5)
    assert "just above" in root.notes[0]


def test_each_case_and_each_other_axis_has_its_own_breakdown():
    swept = intervals(
        "let least = 9 s; sensitivity r = log_prevalence_ratio() given mean_duration >= least"
        " over least in [1 s, 10 min], bias_correct in [true, false]"
    )
    roots = {(r.case, r.at["bias_correct"]): r.estimate for r in swept.select(quantity="breakdown")}
    assert len(set(roots.values())) == 6


def test_an_interval_that_changes_sides_breaks_down_twice():
    call = "bc_smd(MB3)"
    swept = run(
        READING.replace("outcome = outcome", "outcome = outcome - k * treated")
        .replace('"reading_simulated.csv"', "")
        .format(f"let k = 0; times {{ A = 4; B = 6 }}; sensitivity r = {call} over k in [0, 40]"),
        s=pd.read_csv(SPECS / "reading_simulated.csv")
        .eval("treated = phase == 'treatment'")
        .astype({"treated": int}),
    )["s.r"]
    ceases, resumes = swept.select(quantity="breakdown")
    assert 0 < ceases.estimate < 14 < resumes.estimate < 40
    assert "just below" in ceases.notes[0]
    assert "just above" in resumes.notes[0]


def test_a_steady_conclusion_has_no_breakdown():
    swept = reading("sensitivity r = bc_smd(MB3) over B in 6..9")
    assert swept.row(quantity="conclusion_changes").estimate == 0
    assert swept.select(quantity="breakdown") == []


def test_a_point_that_fails_keeps_its_row_and_is_counted():
    results = run(READING.format("sensitivity r = bc_smd(MB4) over B in [6, 12, 300]"))
    assert results["s.r"].row(B=300).estimate is None
    assert "undetermined at 1" in results["s.r"].row(quantity="conclusion_changes").notes[0]
    assert [found.severity for found in results.diagnostics] == ["warning"]


def test_a_simulation_that_is_refused_at_one_point_keeps_the_others():
    swept = reading("power r = simulate(bc_smd(MB1), replicates = 50) over cases in [1, 6]")
    assert [row.estimate for row in swept.select()] == [None, 1]


def test_schedule_and_population_entries_are_swept():
    text = """study s {{
      design reversal; schedule {{ cases = 3; phases = {} }}
      population {{ treatment = 1; var(level) = {}; var(error) = 1 }}
      power r = simulate(bc_smd(TR1), replicates = 50) {}
    }}"""
    swept = run(text.format("[3, 3]", 1, "over phases in [[4, 4, 4]], var(level) in [2]"))["s.r"]
    plain = run(text.format("[4, 4, 4]", 2, ""))["s.r"]
    assert list(map(numbers, swept.rows)) == list(map(numbers, plain.rows))
