"""Series that are short, constant, incomplete or at the end of their scale."""

from math import log

import numpy as np
import pandas as pd
import pytest

from tests.language.cases import (
    AB,
    COUNTS,
    PERCENTS,
    assert_same,
    estimate,
    simulated,
    study,
    table,
)
from tests.running import notes, refusal, run

SOUND = table(a=("AAAABBBB", [9, 8, 12, 7, 3, 8, 4, 1]))
RATIO = "log_response_ratio()"


def error(call, data, described=COUNTS, **layout):
    (found,) = refusal(study(described, f"estimate e = {call}", **layout), s=data)
    return f"{found.message}; {found.help}"


@pytest.mark.parametrize(
    "call",
    [
        RATIO,
        "nap()",
        "tau_bc()",
        "pand()",
        "within_case_smd()",
        "log_response_ratio(model = gradual)",
    ],
)
@pytest.mark.parametrize("phases", ["AAAA", "BBBB"])
def test_a_case_that_lacks_a_condition_gets_a_null_row_and_the_others_go_on(call, phases):
    data = pd.concat([SOUND, table(b=(phases, [1, 2, 4, 3]))])
    call = call.replace("gradual", "gradual, follow_up = 3")
    results = run(study(COUNTS, f"estimate e = {call}"), s=data)
    sound, lacking = results["s.e"].select()
    assert_same([sound], [estimate(call, SOUND).row()])
    assert lacking.estimate is None and "nothing to compare" in notes(lacking)
    (found,) = results.diagnostics
    assert found.severity == "warning" and 'case "b"' in found.message


def test_a_third_phase_is_an_error_until_it_is_assigned():
    data = table(a=("AAAABBBBCC", [*SOUND.y, 50, 60]))
    assert '"C"' in error(RATIO, data)
    result = estimate(RATIO, data, phases=f'{AB}; ignore = "C"')
    assert_same(result.rows, estimate(RATIO, SOUND).rows)
    assert "2 rows" in notes(result)


def test_the_same_name_in_two_studies_is_two_cases():
    data = simulated(studies=2)
    distinct = data.assign(case=data.study + data.case)
    found, expected = (estimate("nap()", own, roles="study = study") for own in (data, distinct))
    assert_same(found.rows, expected.rows)


def test_dates_give_what_day_numbers_give():
    dates = pd.Timestamp("2020-02-25") + pd.to_timedelta(SOUND.time, "D")
    call, layout = "log_response_ratio(model = piecewise)", {"design": "multiple_baseline"}
    dated = estimate(call, SOUND.assign(time=dates.dt.strftime("%Y-%m-%d")), **layout)
    assert_same(dated.rows, estimate(call, SOUND, **layout).rows)


def test_missing_outcomes_leave_with_a_note_but_mark_where_treatment_starts():
    data = simulated(cases=1)
    blank = data.assign(y=data.y.mask(data.time == 7))
    assert_same(estimate(RATIO, blank).rows, estimate(RATIO, blank.dropna()).rows)
    assert "No outcome in 1 row" in notes(estimate(RATIO, blank))
    marked, unmarked = (
        estimate(
            f"log_response_ratio(model = piecewise, follow_up = {k})",
            own,
            design="multiple_baseline",
        )
        for k, own in ((3, blank), (2, blank.dropna()))
    )
    assert marked.estimate == pytest.approx(unmarked.estimate)


@pytest.mark.parametrize(
    ("column", "cell", "said"),
    [("time", 1, "time"), ("y", "n.r.", "n.r."), ("y", np.inf, "inf"), ("y", -3, "-3")],
)
def test_a_bad_cell_is_an_error(column, cell, said):
    data = SOUND.astype(object)
    data.loc[2, column] = cell
    assert said in error("nap()", data)


def test_one_point_in_each_phase_has_no_error():
    for call in ("nap()", "tau()", RATIO):
        row = estimate(call, table(a=("AB", [5, 2])))
        assert row.estimate is not None and row.se is row.ci_lower is None
        assert "only one observation" in notes(row)


def test_without_variation_only_overlap_is_defined():
    steps = table(a=("AAABBB", [0.3, 0.1 + 0.2, 0.3, 0.1, 0.1, 0.1]))
    described = "improvement decrease"
    for sd in ("baseline", "pooled"):
        assert "zero" in error(f"within_case_smd(sd = {sd})", steps, described)
    assert estimate("nap()", steps.assign(y=4), described).estimate == 0.5


@pytest.mark.parametrize("call", ["nap()", "tau()", "pnd()", "pand()", "ird()"])
def test_complete_non_overlap_is_noted(call):
    row = estimate(call, table(a=("AAABBB", [9, 8, 10, 3, 2, 4])))
    assert row.estimate == 1 and "do not overlap" in notes(row)
    assert row.ci_lower is None or row.ci_lower < 0.9


@pytest.mark.parametrize(
    ("recording", "resolution"),
    [
        ("event_count(scale = count)", 1),
        ("event_count(session = 10 min, scale = per_minute)", 10),
        ("momentary(intervals = 60, scale = percent)", 0.6),
        ("continuous(session = 10 min, scale = percent)", 6),
        ("trials(count = 20, scale = count)", 1),
    ],
)
def test_a_phase_of_zeros_is_truncated_with_a_note(recording, resolution):
    data = table(a=("AAAABBBB", [9, 8, 12, 11, 0, 0, 0, 0]))
    floor, replace = (
        estimate(f"log_response_ratio({rule}bias_correct = false)", data, f"recording {recording}")
        for rule in ("", "zero_rule = replace, ")
    )
    assert floor.estimate == replace.estimate == pytest.approx(log(1 / (8 * resolution) / 10))
    assert floor.se > replace.se
    assert "truncation constant is" in notes(floor)


def test_truncation_needs_its_constant():
    full = table(a=("AAABBB", [100, 100, 100, 20, 30, 25]))
    assert estimate(RATIO, full, PERCENTS).estimate < 0
    for call in ("log_odds_ratio()", "log_response_ratio(of = absence)"):
        assert "number of intervals" in error(call, full, PERCENTS)


def test_ratios_need_a_declared_scale():
    assert "true zero" in error(RATIO, SOUND, "")
    assert "scale = percent" in error(RATIO, SOUND, "recording continuous")


def test_fractional_counts_are_noted_and_never_floored():
    assert "not whole numbers" in notes(estimate(RATIO, SOUND.assign(y=SOUND.y + 0.5)))
    assert "declare them as rates" in error(RATIO, SOUND.assign(y=SOUND.y / 100))


def test_scores_are_held_to_their_scale():
    assert "scale = percent" in error(RATIO, SOUND, "recording continuous(scale = proportion)")
    assert "120" in error(RATIO, SOUND.assign(y=10 * SOUND.y), PERCENTS)
    assert "proportions" in notes(estimate(RATIO, SOUND.assign(y=SOUND.y / 100), PERCENTS))
    graphed = table(a=("AAAABBBB", [100.66, 90, 80, 95, 30, -0.003, 20, 10]))
    for call in ("log_odds_ratio()", "log_odds_ratio(model = stable)"):
        row = estimate(call, graphed, PERCENTS)
        assert row.estimate < 0 and "slightly out of range" in notes(row)


def test_a_follow_up_beyond_the_data_is_noted():
    call = "log_response_ratio(model = piecewise, follow_up = 6)"
    assert "extrapolated" in notes(estimate(call, SOUND, design="multiple_baseline"))


@pytest.mark.parametrize(("column", "cell"), [("sd", -1), ("n", 2.5), ("n", 0)])
def test_impossible_reported_figures_are_errors(column, cell):
    data = {"case": ["a", "a"], "time": [1, 2], "phase": ["A", "B"], "y": [5, 2], "sd": [1, 1]}
    spec = study(COUNTS, f"estimate e = {RATIO}").replace("outcome", "sd = sd; count = n; mean")
    (found,) = refusal(spec, s=data | {"n": [4, 4], column: [4, cell]})
    assert found.data.column == column
