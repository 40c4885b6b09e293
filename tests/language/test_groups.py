"""Group designs through specs: identification, untidy data, and what must not change a result."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sclang
from tests.language.group_studies import METHODS, ZERO_ONE, numbers_of, people, result, spec
from tests.running import ROOT, SPECS, command, notes, refusal, run

ARMS = "group = t; outcome = y"
each_method = pytest.mark.parametrize("name", METHODS)


def said(errors):
    return " ".join(f"{found.message} {found.help}" for found in errors)


@each_method
def test_each_claim_is_needed_and_named_before_any_data_are_read(name):
    design, roles, call, claims = METHODS[name]
    assert not sclang.compile(spec(design, roles, call, claims)).diagnostics
    for claim in claims if name not in ("bounds", "fuzzy") else ():
        with pytest.raises(sclang.SpecError) as caught:
            sclang.compile(spec(design, roles, call, [own for own in claims if own != claim]))
        (found,) = caught.value.diagnostics
        assert found.code == "not-identified"
        assert f"`{claim}`" in found.message


@each_method
def test_row_order_and_incomplete_rows_change_nothing(name):
    data = people()
    expected = result(*METHODS[name], data=data)
    assert list(expected.assumptions) == METHODS[name][3]
    blank = data.iloc[:2].assign(y=np.nan, passed=np.nan, unit=999)
    found = result(*METHODS[name], data=pd.concat([data, blank]).sample(frac=1, random_state=1))
    assert numbers_of(found) == pytest.approx(numbers_of(expected), rel=1e-5, abs=1e-7, nan_ok=True)
    assert any("2 of 242 rows" in note for note in found.notes)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.sampled_from([1e-6, 1e6, -3.0]), st.sampled_from([0, 1e6]), st.integers(0, 99))
def test_g_has_no_units(scale, shift, seed):
    data = people(seed)
    plain = result("randomized", ARMS, "standardized_difference()", data=data)
    moved = data.assign(y=(data.y + shift) * scale)
    found = result("randomized", ARMS, "standardized_difference()", data=moved)
    assert (found.estimate * np.sign(scale), found.se) == pytest.approx((plain.estimate, plain.se))


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.permutations(["a", "B", "z 1", "10"]), st.sampled_from(["ancova", "gain", "weighting"]))
def test_the_spec_alone_says_which_label_is_treated(labels, adjust):
    data, call = people(), f"average_effect(adjust = {adjust})"
    roles, text = f"{ARMS}; pretest = x", spec("randomized", f"{ARMS}; pretest = x", call)
    text = text.replace(
        ZERO_ONE, f'groups {{ control = "{labels[1]}"; treatment = "{labels[0]}" }}'
    )
    swapped = run(text, s=data.assign(t=np.array(labels)[data.t]))["s.e"]
    assert swapped.estimate == pytest.approx(-result("randomized", roles, call).estimate)


def test_a_third_group_is_an_error_until_it_is_ignored():
    data = people()
    data.loc[:9, "t"] = 2
    text = spec("randomized", ARMS, "average_effect()")
    assert "`ignore = " in said(refusal(text, s=data))
    found = run(text.replace("treatment = 1", "treatment = 1; ignore = 2"), s=data)["s.e"]
    assert found.estimate == result("randomized", ARMS, "average_effect()", data=data[10:]).estimate
    assert "10 rows" in notes(found)


def test_ignored_groups_and_periods_keep_the_other_columns_in_step():
    design, roles, call, claims = METHODS["changes"]
    data = people()
    extra = pd.concat([data[:7].assign(ever=2), data, data[:5].assign(period=2)])
    text = spec(design, roles, call, claims).replace("= 1 }", "= 1; ignore = 2 }")
    assert run(text, s=extra)["s.e"].estimate == result(design, roles, call, claims).estimate


def test_spellings_of_labels_and_columns_are_merged_with_a_note():
    data = people()
    typed = data.assign(t=np.where(data.t, "Tutored", "control")).rename(columns={"y": " Y"})
    typed.loc[typed.t == "control", "t"] = np.resize(["control", "Control "], (data.t == 0).sum())
    text = spec("randomized", ARMS, "average_effect()")
    text = text.replace(ZERO_ONE, 'groups { control = "control"; treatment = "tutored" }')
    found = run(text, s=typed)["s.e"]
    assert found.estimate == result("randomized", ARMS, "average_effect()").estimate
    assert len(found.notes) == 2


@pytest.mark.parametrize(
    ("column", "cell", "code"),
    [("t", None, "blank-cell"), ("y", "absent", "not-numbers"), ("y", np.inf, "not-numbers")],
)
def test_a_bad_cell_is_refused_with_its_row(column, cell, code):
    data = people().astype({column: object})
    data.loc[4, column] = cell
    (found,) = refusal(spec("randomized", ARMS, "average_effect()"), s=data)
    assert (found.code, found.data.rows, found.data.column) == (code, (5,), column)


def test_a_result_loses_only_the_rows_that_it_needs():
    data = people()
    data.loc[:19, ["m", "x"]] = np.nan
    roles = f"{ARMS}; mediator = m; pretest = x"
    plain = result("randomized", roles, "average_effect(adjust = none)", data=data)
    assert plain.estimate == result("randomized", ARMS, "average_effect()").estimate
    (note,) = result("randomized", roles, "average_effect()", data=data).notes
    treated = data.t[:20].sum()
    assert f"`x`: 20 of 240 rows, {treated} treated and {20 - treated} control" in note


def test_a_refusal_tells_of_the_rows_that_were_left_out():
    data = people()
    data.loc[data.t == 1, "x"] = np.nan
    text = said(refusal(spec("randomized", f"{ARMS}; pretest = x", "average_effect()"), s=data))
    assert "`t` has no treated rows" in text
    assert "missing `x`" in text


@pytest.mark.parametrize("roles", ["covariates = [name]", "categories = [school]"])
def test_labelled_covariates_match_statsmodels(roles):
    from statsmodels.regression.linear_model import OLS

    data = people().assign(name=lambda d: "school " + d.school.astype(str))
    terms = pd.get_dummies(data.school, dtype=float).assign(t=data.t)
    expected = OLS(data.y, terms).fit(cov_type="HC2")
    found = result("randomized", f"{ARMS}; {roles}", "average_effect()", data=data)
    assert (found.estimate, found.se) == pytest.approx((expected.params["t"], expected.bse["t"]))


def test_errors_are_clustered_when_units_repeat_and_a_unit_is_known_within_its_cluster():
    call, data = "average_effect()", people()
    assert "CR2 errors by unit" in result("randomized", f"{ARMS}; unit = unit", call).method
    assert "HC2" in result("randomized", f"{ARMS}; unit = unit", call, data=data[::2]).method
    design, roles, call, claims = METHODS["crossover"]
    arguments = design, f"{roles}; cluster = school", call, claims
    shared = result(*arguments, data=data.assign(unit=data.unit % 5))
    assert numbers_of(shared) == pytest.approx(numbers_of(result(*arguments)), nan_ok=True)


@pytest.mark.parametrize(
    ("arms", "taken"), [((0, 1), ("No", "Yes")), ((2, 1), (2, 1)), (("c", "t"), ("c", "t"))]
)
def test_an_exposure_may_be_yes_and_no_or_the_labels_of_the_groups(arms, taken):
    data, labels = people(), "control = {}; treatment = {}".format(*map(json.dumps, arms))
    text = spec(*METHODS["compliers"]).replace("control = 0; treatment = 1", labels)
    found = run(text, s=data.assign(z=np.array(arms)[data.z], took=np.array(taken)[data.took]))
    assert found["s.e"].estimate == pytest.approx(result(*METHODS["compliers"]).estimate)


@pytest.mark.parametrize(
    ("change", "adjust", "words"),
    [
        (lambda d: d.assign(u=2 * d.x), "ancova", "`u` is collinear with `x`"),
        (lambda d: d.assign(x=d.x + 50 * d.t), "nearest", "no overlap in `x`"),
        (lambda d: d.assign(u=9 * d.t - 9 * d.x), "weighting", "`x` and `u` occur in only one arm"),
        (lambda d: d.assign(y=3), "ancova", "`y` has the same value"),
        (lambda d: d.assign(t=0), "ancova", "`t`"),
        (lambda d: d.assign(y=np.nan), "ancova", "missing `y`"),
    ],
)
def test_data_that_allow_no_answer_name_their_columns(change, adjust, words):
    text = spec("randomized", f"{ARMS}; covariates = [x, u]", f"average_effect(adjust = {adjust})")
    assert words in said(refusal(text, s=change(people())))


def test_one_study_of_a_file_may_fail_while_the_others_go_on():
    data = people().assign(site=lambda d: np.where(d.school < 12, "north", "south"))
    data.loc[data.site == "south", "t"] = 0
    found = run(spec("randomized", f"{ARMS}; study = site", "average_effect()"), s=data)
    north = result("randomized", ARMS, "average_effect()", data=data[data.site == "north"])
    assert [row.estimate for row in found["s.e"].select()] == [north.estimate, None]
    assert [own.severity for own in found.diagnostics] == ["warning"]


def test_bounds_narrow_with_exclusion_and_hold_the_compliers_effect():
    design, roles, call, claims = METHODS["bounds"]
    wide, narrow = result(design, roles, call), result(design, roles, call, claims)
    assert wide.estimate is narrow.estimate is None
    assert wide.bound_upper - wide.bound_lower == pytest.approx(1)
    assert wide.bound_lower < narrow.bound_lower < narrow.bound_upper < wide.bound_upper


def test_a_weak_instrument_gives_an_unbounded_interval_in_every_format():
    roles = "outcome = y; exposure = m; instruments = [v]"
    found = run(spec("instrumental", roles, *METHODS["instruments"][2:]), s=people(seed=2))
    assert (found["s.e"].ci_lower, found["s.e"].ci_upper) == (-np.inf, np.inf)
    assert "unbounded" in found.to_text()
    assert json.loads(found.to_json(), parse_constant=pytest.fail)["rows"][0]["primary"]
    assert "inf" in found.to_csv()


def test_a_probe_that_fails_says_why_and_the_effect_stands():
    data = people().assign(x=lambda d: d.x * (1 - d.t))
    found = result("randomized", f"{ARMS}; pretest = x", "average_effect()", data=data)
    probe = found.row(quantity="slope_difference")
    assert found.estimate is not None
    assert probe.estimate is None
    assert "`t x x`" in probe.notes[0]


def test_a_covariate_that_jumps_at_the_cutoff_is_reported_and_costs_no_rows():
    design, roles, call, claims = METHODS["cutoff"]
    data = people().assign(u=lambda d: (d.u + 9 * (d.x > 0)).mask(d.index < 5))
    found = result(design, f"{roles}; covariates = [u, v]", call, claims, data=data)
    assert found.estimate == result(design, roles, call, claims).estimate
    assert any("jump in `u`," in note for note in found.notes)


def test_a_path_through_labels_is_refused_by_name():
    text = spec(*METHODS["paths"])
    assert "`x` holds labels" in said(refusal(text, s=people().assign(x=["a", "b"] * 120)))


def test_reported_figures_take_no_cluster():
    text = spec("randomized", f"{SUMMARIES}; cluster = school", "standardized_difference()")
    assert [found.code for found in refusal(text)] == ["misplaced"]


def test_matched_changes_are_the_matched_gains():
    data = people()
    before, after = data[::2], data[1::2]
    gains = before.assign(y=after.y.to_numpy() - before.y.to_numpy())
    call, roles = METHODS["matched changes"][2], "group = ever; outcome = y; covariates = [x]"
    expected = result("observational", roles, call, ["ignorability"], data=gains)
    found = result(*METHODS["matched changes"])
    assert (found.estimate, found.se) == pytest.approx((expected.estimate, expected.se))


def test_pairs_may_be_two_rows_or_one():
    data = people()
    gaps = {"gap": data.y[1::2].to_numpy() - data.y[::2].to_numpy()}
    wide = result("matched_pairs", "difference = gap", *METHODS["pairs"][2:], data=gaps)
    assert numbers_of(result(*METHODS["pairs"])) == pytest.approx(numbers_of(wide), nan_ok=True)


SUMMARIES = "group = t; mean = mean; sd = std; count = count"


def test_summaries_give_the_g_of_their_rows():
    figures = people().groupby("t").y.agg(["mean", "std", "count"]).reset_index()
    found = result("randomized", SUMMARIES, "standardized_difference()", data=figures)
    expected = result("randomized", ARMS, "standardized_difference()")
    assert (found.estimate, found.se) == pytest.approx((expected.estimate, expected.se))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"std": [1, -1]}, "`sd` is -1 in row 2"),
        ({"std": [0, 0]}, "no SD to standardise by"),
        ({"std": [1, None]}, "missing in row 2"),
        ({"count": [9.5, 9]}, "`count` is 9.5 in row 1"),
        ({"count": [1, 9]}, "a whole number from 2 up"),
    ],
)
def test_impossible_summaries_are_refused(change, words):
    figures = {"t": [0, 1], "mean": [3, 4], "std": [1, 1], "count": [9, 9]} | change
    text = spec("randomized", SUMMARIES, "standardized_difference()")
    assert words in said(refusal(text, s=figures))


def test_events_above_n_are_refused_and_a_zero_count_is_corrected_with_a_note():
    text = spec("randomized", "group = t; events = k; count = n", "standardized_difference()")
    assert "12 `events`" in said(refusal(text, s={"t": [0, 1], "k": [1, 12], "n": [9, 9]}))
    found = run(text, s={"t": [0, 1], "k": [0, 4], "n": [9, 9]})["s.e"]
    assert found.estimate == pytest.approx(np.log(4.5 / 5.5 * 9.5 / 0.5) * 3**0.5 / np.pi)
    assert "continuity correction" in notes(found)


def test_one_pool_holds_trials_and_single_cases():
    found = sclang.load(SPECS / "trials_and_single_cases.sc").run()
    effects = [row for row in found.rows if row.primary and row.result.endswith(".g")]
    pooled = found["review.overall"]
    between = pooled.row(quantity="study_variance").estimate
    weights = [1 / (row.se**2 + between) for row in effects]
    assert {row.quantity for row in effects} == {"standardized_difference", "bc_smd"}
    assert pooled.estimate == pytest.approx(np.average([r.estimate for r in effects], 0, weights))


def test_a_pool_refuses_opposite_directions_until_one_is_turned():
    text = spec("randomized", ARMS, "standardized_difference()", more="improvement decrease")
    text += '\nuse "multiple_baseline.sc"\nsynthesis both { estimate p = pool([s.e, reading.g]) }'
    assert [found.code for found in refusal(text, s=people())] == ["different-directions"]
    turned = run(text.replace("difference()", "difference(toward = increase)"), s=people())
    plain = result("randomized", ARMS, "standardized_difference()")
    assert turned["s.e"].estimate == -plain.estimate


def test_the_tour_shows_lords_paradox():
    tour = sclang.load(SPECS / "lords_paradox.sc").run()["programme.tour"]
    gain, ancova = tour.row(adjust="gain"), tour.row(adjust="ancova")
    assert ancova.estimate < 0 < gain.estimate
    assert (gain.assumptions, ancova.assumptions) == (("parallel_trends",), ("ignorability",))
    assert "Lord's paradox" in ancova.notes[0]


def test_explain_gives_the_claims_of_each_design():
    assert "a point given `parallel_trends`" in command("explain", "average_effect").out


def test_a_single_case_run_loads_no_group_numerics():
    script = (
        "import sys, sclang; sclang.load('specs/multiple_baseline.sc').run(); "
        "print([m for m in sys.modules if 'estimators.groups' in m or 'routines.groups' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"[]"
