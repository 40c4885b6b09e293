"""Untidy, small and degenerate studies give the tidy answer, a note, or a clear refusal."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import sclang
from tests.between_case import fitted, headline, own, refused, simulated, spec
from tests.running import command, figure, notes

TABLE = simulated()
STEP = "fixed level + treatment; random level by case"
BY_PHASE = own(f"{STEP}; errors ar1(by_phase = true)")
MOMENTS = "bc_smd(MB1, method = moments)"
TREATED = TABLE.phase == "B"
NUMBER = TABLE.case.str[-1].astype(int)


def same(result, body="bc_smd(MB1)", table=TABLE):
    return headline(result) == pytest.approx(headline(fitted(table, body)), rel=1e-5)


def with_cell(column, value, row=20):
    return TABLE.assign(**{column: TABLE[column].astype(object).mask(TABLE.index == row, value)})


def at_times(times):
    return TABLE.assign(time=np.asarray(times)[TABLE.time - 1])


def test_a_tidy_study_has_no_notes():
    assert fitted(TABLE).notes == ()


def test_the_treatment_label_may_sort_and_appear_first():
    table = TABLE[::-1].assign(phase=np.where(TREATED, "aided", "unaided")[::-1])
    phases = 'baseline = "unaided"; treatment = "aided"'
    assert same(fitted(table, BY_PHASE, phases=phases), BY_PHASE)


def test_terms_may_come_in_any_order():
    model = "errors ar1; random trend + level by case; fixed treatment_trend + treatment + trend"
    assert same(fitted(TABLE, own(f"{model} + level")), "bc_smd(MB4)")


def test_spellings_that_differ_in_case_or_spaces_are_merged_with_a_note():
    g = fitted(with_cell("case", " Pupil 2").rename(columns={"outcome": "Outcome "}))
    assert same(g)
    assert "Pupil 2" in notes(g)


def test_merged_spellings_that_collide_in_time_are_refused():
    code, words = refused(TABLE.replace("pupil 2", "Pupil 1"))
    assert code == "repeated-time"
    assert "Pupil 1" in words


def test_a_third_phase_is_never_folded_into_another():
    table = TABLE.assign(phase=TABLE.phase.mask(TABLE.time > 14, "maintenance"))
    assert refused(table)[0] == "unlisted-label"
    g = fitted(table, phases='baseline = "A"; treatment = "B"; ignore = "maintenance"')
    assert same(g, table=TABLE[TABLE.time <= 14])
    assert "12 rows" in notes(g)
    g = fitted(table, phases='baseline = "A"; treatment = ["B", "maintenance"]')
    assert same(g)
    assert "count as one treatment" in notes(g)


def test_treatment_may_come_first_only_in_a_reversal():
    table = simulated(4, 18, phases="BAB")
    g = fitted(table, design="reversal")
    assert g.estimate > 0
    assert "Treatment comes before baseline" in notes(g)
    assert refused(table)[0] == "design-mismatch"
    assert "complete baseline-treatment pairs" in refused(table, MOMENTS, design="reversal")[1]


def test_cases_in_different_clusters_or_studies_may_share_a_name():
    table = simulated(clusters=3)
    reused = table.assign(case=NUMBER % 2)
    nested = own(f"{STEP}; random level by cluster; errors ar1")
    for body, roles in ((nested, "cluster = cluster"), ("bc_smd(MB1)", "study = cluster")):
        first, second = (fitted(own, body, roles=roles).select() for own in (table, reused))
        assert [row.estimate for row in first] == pytest.approx([row.estimate for row in second])


@pytest.mark.parametrize("body", ["bc_smd(MB1)", MOMENTS, "check g = compare(MB1, MB2)"])
def test_a_repeated_time_is_refused_with_its_rows(body):
    code, words = refused(with_cell("time", 4), body)
    assert code == "repeated-time"
    assert '"pupil 2"' in words


def test_times_read_off_a_graph_are_rounded():
    g = fitted(TABLE.assign(time=TABLE.time + 0.2 * np.sin(TABLE.index)))
    assert same(g)
    assert "rounded" in notes(g)


def test_irregular_times_allow_only_independent_errors():
    table = TABLE.assign(time=TABLE.time + 0.45 * np.sin(TABLE.index))
    assert "round(time)" in refused(table)[1]
    assert same(fitted(table, own(STEP)), own(STEP))


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_dates_give_what_day_numbers_give(spelling):
    days = np.cumsum([1, 1, 1, 1, 3] * 4)
    dates = (pd.Timestamp("2024-02-19") + pd.to_timedelta(days, "D")).strftime(spelling)
    body = "times { A = 4; B = 16 }; estimate g = bc_smd(MB4)"
    assert same(fitted(at_times(dates), body), body, at_times(days))


def test_dates_that_read_two_ways_are_refused():
    table = at_times([f"{1 + at % 8:02}/{3 + at // 8:02}/2024" for at in range(16)])
    assert refused(table)[0] == "ambiguous-date"


def test_weekly_times_state_the_unit_of_the_autocorrelation():
    g = fitted(TABLE.assign(time=7 * TABLE.time))
    assert figure(g, "autocorrelation") == pytest.approx(figure(fitted(TABLE), "autocorrelation"))
    assert "One occasion is 7" in notes(g)


def test_monthly_sessions_counted_in_days_are_not_called_fragile():
    g = fitted(at_times(np.cumsum([31, 28, 31, 30] * 4)))
    assert figure(g, "autocorrelation") > 0.95
    assert g.estimate == pytest.approx(fitted(TABLE).estimate, abs=0.01)
    assert "usually 30 apart, and over that gap it is 0.4" in notes(g)
    assert "fragile" not in notes(g)


def test_a_mistyped_time_is_noted_and_costs_no_memory():
    g = fitted(with_cell("time", 3e12, row=15), MOMENTS)
    assert headline(g) == pytest.approx(headline(fitted(with_cell("time", 500, row=15), MOMENTS)))
    assert "jumps from 15 to 3e+12" in notes(g)


@pytest.mark.parametrize("design", ["multiple_baseline", "multiple_probe"])
def test_gaps_count_whether_their_rows_are_blank_or_absent(design):
    missed = TABLE.time.isin([2, 3, 14])
    g = fitted(TABLE.assign(outcome=TABLE.outcome.mask(missed)), "bc_smd(MB3)", design=design)
    assert same(g, "bc_smd(MB3)", TABLE[~missed])
    assert "18 rows" in notes(g)
    closed = TABLE[~missed].assign(time=lambda own: own.groupby("case").cumcount())
    assert not same(g, "bc_smd(MB3)", closed)


def test_a_missing_outcome_still_marks_where_treatment_starts():
    first = (NUMBER == 1) & (TABLE.time == 5)
    marked = fitted(TABLE.assign(outcome=TABLE.outcome.mask(first)), "bc_smd(MB3)")
    assert (figure(marked, "A"), figure(marked, "B")) == (4, 16)
    assert figure(fitted(TABLE[~first], "bc_smd(MB3)"), "B") == 15


@pytest.mark.parametrize(
    ("column", "cell", "code"),
    [
        ("case", None, "blank-cell"),
        ("phase", "", "blank-cell"),
        ("time", "NA", "blank-cell"),
        ("outcome", "absent", "not-numbers"),
        ("outcome", np.inf, "not-numbers"),
    ],
)
def test_a_faulty_cell_is_refused(column, cell, code):
    assert refused(with_cell(column, cell))[0] == code


@pytest.mark.parametrize(("cell", "roles"), [("N/A", ""), ("", ""), (-99, "missing = -99")])
def test_codes_for_missing_outcomes(cell, roles):
    assert same(fitted(with_cell("outcome", cell), roles=roles), table=TABLE.drop(20))


@pytest.mark.parametrize(("phase", "lacking"), [("A", "treatment"), ("B", "baseline")])
def test_a_case_with_one_condition_counts_only_in_the_likelihood(phase, lacking):
    table = TABLE[(NUMBER != 2) | (TABLE.phase == phase)]
    g = fitted(table)
    assert figure(g, "cases") == 6
    assert f'no {lacking} outcomes for case "pupil 2"' in notes(g)
    assert '"pupil 2"' in refused(table, MOMENTS)[1]


def test_a_case_with_no_outcomes_is_left_out():
    g = fitted(TABLE.assign(outcome=TABLE.outcome.mask(NUMBER == 2)))
    assert same(g, table=TABLE[NUMBER != 2])
    assert 'no outcomes at all: case "pupil 2"' in notes(g)


@pytest.mark.parametrize("body", ["bc_smd(MB1)", MOMENTS])
def test_one_case_is_refused_and_two_are_noted(body):
    assert "at least two cases" in refused(TABLE[NUMBER == 1], body)[1]
    g = fitted(TABLE[NUMBER.isin([1, 5])], body)
    assert "only two cases" in notes(g)
    assert f"{g.df:.1f} degrees of freedom" in notes(g)


def test_one_series_for_each_case_is_no_level_of_its_own():
    body = own(f"{STEP}; random level by series")
    assert "remove the `series` role" in refused(TABLE, body, roles="series = series")[1]


def test_one_point_per_phase_cannot_identify_varying_effects():
    table = TABLE.groupby(["case", "phase"]).head(1)
    assert "cannot be identified" in refused(table, "bc_smd(MB2)")[1]
    assert "too few observations" in refused(table, MOMENTS)[1]


@pytest.mark.parametrize("body", ["bc_smd(MB1)", MOMENTS])
@pytest.mark.parametrize("outcome", [0.0, 0.1, 1e6 + 0.1 * TREATED + 0.3 * NUMBER])
def test_no_variation_within_phases_is_refused(outcome, body):
    code, words = refused(TABLE.assign(outcome=outcome), body)
    assert code == "not-estimable"
    assert "standardised" in words


def test_a_floor_is_noted_and_refused_only_if_its_own_variance_is_needed():
    floor = TABLE.assign(outcome=TABLE.outcome * TREATED)
    assert "never varies under baseline" in notes(fitted(floor))
    assert "baseline has no variation in any series" in refused(floor, BY_PHASE)[1]
    some = TABLE.assign(outcome=TABLE.outcome * (TREATED | (NUMBER > 1)))
    assert 'under baseline for case "pupil 1".' in notes(fitted(some, BY_PHASE))


def test_outcomes_are_held_to_the_declared_scale():
    body = "recording continuous(scale = {}); estimate g = bc_smd(MB1)".format
    assert refused(TABLE, body("proportion"))[0] == "outside-scale"
    assert refused(with_cell("outcome", 130), body("percent"))[0] == "outside-scale"
    assert "100" in notes(fitted(with_cell("outcome", 100.66), body("percent")))
    assert "proportions" in notes(
        fitted(TABLE.assign(outcome=TABLE.outcome / 100), body("percent"))
    )


def test_a_gradual_change_taken_for_error_is_called_fragile():
    since = TREATED.groupby(TABLE.case).cumsum()
    table = TABLE.assign(outcome=TABLE.outcome / 5 + 50 * (1 - 0.8**since))
    g, plain = fitted(table), fitted(table, own(STEP))
    assert plain.estimate > 3 * g.estimate
    assert "near 1, so the fit is fragile" in notes(g)
    assert f"independent errors the effect size is {plain.estimate:.2f}" in notes(g)
    assert f"moment estimator the effect size is {fitted(table, MOMENTS).estimate:.2f}" in notes(g)


@pytest.mark.parametrize(
    ("declared", "code"),
    [
        ('recording by kind { "x" = continuous(scale = percent); "y" = latency }', "recordings"),
        ('improvement by kind { "x" = increase; "y" = decrease }', "directions"),
    ],
)
def test_cases_measured_differently_are_refused(declared, code):
    table = TABLE.assign(kind=np.where(NUMBER > 1, "x", "y"))
    assert refused(table, f"{declared}; estimate g = bc_smd(MB1)")[0] == f"mixed-{code}"


def test_boundary_estimates_are_results():
    effect = 7 * TREATED
    centred = TABLE.outcome - (TABLE.outcome - effect).groupby(TABLE.case).transform("mean")
    g = fitted(TABLE.assign(outcome=centred))
    assert figure(g, "variance") == 0
    assert "estimated as zero" in notes(g)
    assert "correlate perfectly" in notes(fitted(TABLE, "bc_smd(MB4)"))
    assert "unreliable" in notes(fitted(TABLE, "bc_smd(MB4, information = average)"))


def test_a_likelihood_with_no_maximum_is_refused_with_its_cause():
    table = TABLE.assign(outcome=(-1.0) ** TABLE.time + 3 * TREATED + NUMBER)
    assert "keeps rising" in refused(table)[1]


FAR_APART = TABLE.assign(outcome=TABLE.outcome + 20 * (NUMBER == 1))[NUMBER.isin([1, 5])]


def test_two_degrees_of_freedom_give_no_standard_error():
    g = fitted(FAR_APART)
    assert 1 < g.df <= 2
    assert (g.se, g.ci_lower, g.p_value) == (None, None, None)
    assert "cannot be pooled" in notes(g)
    assert f"uncorrected ratio, {figure(g, 'uncorrected_smd'):.3f}" in notes(g)
    g = fitted(FAR_APART, "bc_smd(MB1, interval = noncentral)")
    assert g.ci_lower < g.ci_upper
    assert "still gives an interval" not in notes(g)


def test_one_degree_of_freedom_gives_only_the_uncorrected_ratio():
    assert "the uncorrected ratio is" in refused(FAR_APART, "bc_smd(MB5, follow_up = 40)")[1]


@pytest.mark.parametrize(
    ("times", "call", "words"),
    [
        ("A = 10; B = 20", "MB3", "B = 20 is outside the observed times, 1 to 16"),
        ("A = -3; B = 4", "MB3", "A = -3 is outside"),
        ("A = 1; B = 16", "MB3", "longer than any treatment phase (12 at most)"),
        ("A = 4; B = 4.5", "MB3", "less than one occasion"),
        ("A = 4; B = 10", "MB3, follow_up = 3", "puts B at 7, in place of the 10"),
        ("A = 4; B = 40", "MB1", "does not depend on A, B"),
        ("B = 9", "MB3", "A took the default"),
    ],
)
def test_doubtful_times_are_noted(times, call, words):
    assert words in notes(fitted(TABLE, f"times {{ {times} }}; estimate g = bc_smd({call})"))


def test_a_common_trend_alone_leaves_g_free_of_the_times():
    model = own("fixed level + trend + treatment; random level by case")
    g = fitted(TABLE, f"times {{ A = 4; B = 400 }}; {model}")
    assert same(g, model)
    assert "extrapolation" not in notes(g)


def test_b_at_a_is_refused():
    body = "times { A = 6; B = 6 }; estimate g = bc_smd(MB3)"
    assert "B = 6 is not after A = 6" in refused(TABLE, body)[1]


def test_a_covariate_that_repeats_the_phase_is_refused():
    body = own("fixed level + treatment + dose; random level by case")
    code, words = refused(TABLE.assign(dose=5 * TREATED), body)
    assert code == "collinear-terms"
    assert "`dose`" in words


@pytest.mark.parametrize("body", ["bc_smd(MB4)", MOMENTS])
@pytest.mark.parametrize(("cases", "sessions"), [(200, 50), (6, 600)])
def test_large_studies_need_no_matrix_over_all_rows(cases, sessions, body):
    table = simulated(cases, sessions)
    tracemalloc.start()
    try:
        g = fitted(table, body)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert figure(g, "observations") == cases * sessions
    assert peak < 60e6


@pytest.mark.parametrize(
    ("data", "code"),
    [({"t": TABLE}, "unknown-table"), ({"s": [1, 2]}, "not-a-table"), ({}, "no-table")],
)
def test_mistakes_in_passing_a_table(data, code):
    with pytest.raises(sclang.SpecError) as caught:
        sclang.compile(spec("bc_smd(MB1)")).run(data)
    assert [found.code for found in caught.value.diagnostics] == [code]


def test_check_reports_what_was_inferred_from_the_data(tmp_path):
    with_cell("outcome", "").to_csv(tmp_path / "s.csv", index=False)
    (tmp_path / "s.sc").write_text(spec("bc_smd(MB1)").replace("data {", 'data "s.csv" {'))
    status, _, err = command("check", tmp_path / "s.sc")
    assert status == 0
    assert "[data-note]: No outcome in 1 row" in err
