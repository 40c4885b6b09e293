"""Pooling, through specs, on made-up data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

import sclang
from tests.language.cases import (
    ABC,
    COUNTS,
    assert_same,
    estimate,
    simulated,
    study,
    table,
)
from tests.running import notes, refusal, run

RATIO = "log_response_ratio()"
DATA = simulated(studies=6).assign(
    age=lambda t: t.case.str[1].astype(int) + t.study.str[1].astype(int),
    setting=lambda t: np.where(t.study < "S3", "home", "school"),
)
LAYOUT = {"design": "multiple_baseline", "roles": "study = study"}


def pooled(arguments="", data=DATA, of=RATIO, described=COUNTS):
    return estimate(f"pool({of}{arguments and ', '}{arguments})", data, described, **LAYOUT)


def effects(data=DATA):
    rows = estimate(RATIO, data, **LAYOUT).select()
    return pd.DataFrame(
        {"study": r.study, "case": r.case, "y": r.estimate, "se": r.se} for r in rows
    )


def from_table(data, arguments="", roles="study = study; estimate = y; se = se"):
    spec = f"synthesis s {{ data {{ {roles} }}; estimate e = pool({arguments}) }}"
    return run(spec, s=data)["s.e"]


def blocks(*results, described=(COUNTS, COUNTS), call="pool([a.e, b.e])"):
    studies = (
        study(own, f"estimate e = {result}", design="multiple_baseline", name=name)
        for name, result, own in zip("ab", results, described, strict=True)
    )
    return "".join(studies) + f"synthesis z {{ estimate p = {call} }}"


TWO = {"a": DATA[DATA.study == "S0"], "b": DATA[DATA.study == "S1"]}


def test_one_effect_in_each_study_agrees_with_statsmodels():
    data = effects().assign(study=range(18))
    oracle = combine_effects(data.y.to_numpy(), data.se.to_numpy() ** 2, method_re="chi2")
    fixed = from_table(data, "method = fixed")
    assert (fixed.estimate, fixed.se) == pytest.approx((oracle.mean_effect_fe, oracle.sd_eff_w_fe))
    random = from_table(data, "method = dersimonian_laird, knapp_hartung = true")
    assert (random.estimate, random.se, random.df) == pytest.approx(
        (oracle.mean_effect_re, oracle.sd_eff_w_re_hksj, 17)
    )
    assert random.row(quantity="study_variance").estimate == pytest.approx(oracle.tau2)
    assert random.row(quantity="q").estimate == pytest.approx(oracle.q)


def test_default_errors_follow_the_structure():
    nested, model = pooled(), pooled("robust = false")
    assert "CR2" in nested.method and nested.df < 5
    assert (model.estimate, model.df) == (nested.estimate, 5)
    assert model.ci_upper == pytest.approx(model.estimate + stats.t.ppf(0.975, 5) * model.se)
    single = pooled("method = fixed", TWO["a"])
    assert single.df is None and "one study" in notes(single)
    assert single.ci_upper == pytest.approx(single.estimate + stats.norm.ppf(0.975) * single.se)


def test_results_used_files_a_study_column_and_a_table_agree(tmp_path):
    names = sorted(set(DATA.study))
    for name in names:
        (tmp_path / name).mkdir()
        DATA[DATA.study == name].to_csv(tmp_path / name / "raw.csv", index=False)
        spec = study(COUNTS, f"estimate e = {RATIO}", design="multiple_baseline", name=name)
        (tmp_path / name / "study.sc").write_text(spec.replace("data {", 'data "raw.csv" {'))
    uses = "".join(f'use "{name}/study.sc"\n' for name in names)
    listed = ", ".join(f"{name}.e" for name in names)
    options = "subgroups = setting, leave_one_out = true"
    spec = f"{uses}synthesis z {{ estimate p = pool([{listed}], {options}) }}"
    assert_same(run(spec, tmp_path)["z.p"].rows, pooled(options).rows)
    assert_same(from_table(effects()).select(), pooled().select())


def test_blocks_that_share_a_study_label_are_one_cluster():
    spec = "".join(study(COUNTS, f"estimate e = {RATIO}", name=name, **LAYOUT) for name in "ab")
    first = DATA.case == "c0"
    other = DATA[~first].assign(study=lambda t: t.study.str.lower())
    results = run(spec + "synthesis z { estimate p = pool([a.e, b.e]) }", a=DATA[first], b=other)
    assert_same(results["z.p"].rows, pooled().rows)


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([1e-3, -1, 1e3]))
def test_order_labels_units_and_sign_do_not_matter(seed, factor):
    data = effects(simulated(seed, studies=4))
    other = data.sample(frac=1, random_state=seed).assign(
        study=lambda t: t.study.map({"S0": "z", "S1": "b", "S2": "y", "S3": "a"}),
        y=lambda t: t.y * factor,
        v=lambda t: (t.se * factor) ** 2,
    )
    plain, moved = (
        from_table(data),
        from_table(other, "", "study = study; estimate = y; variance = v"),
    )
    found = moved.estimate / factor, moved.se / abs(factor), moved.df, moved.p_value
    assert found == pytest.approx((plain.estimate, plain.se, plain.df, plain.p_value), rel=1e-5)


def test_moderators_and_subgroups_are_weighted_least_squares():
    data = effects().merge(DATA[["study", "case", "age", "setting"]].drop_duplicates())
    design = np.column_stack([np.ones(18), data.age, data.setting == "school"])
    expected = np.linalg.lstsq(design / data.se.to_numpy()[:, None], data.y / data.se)[0]
    result = pooled("method = fixed, moderators = [age, setting]")
    found = {row.term: row.estimate for row in result.select(quantity="coefficient")}
    assert list(found) == ["intercept", "age", "setting[school]"]
    assert list(found.values()) == pytest.approx(expected)
    assert result.row(quantity="moderator_f").df == 2
    groups = pooled("method = fixed, subgroups = setting")
    for setting, own in DATA.groupby("setting"):
        row = groups.row(quantity="subgroup", term=f"setting[{setting}]")
        assert row.estimate == pytest.approx(pooled("method = fixed", own).estimate)


def test_a_moderator_may_be_on_one_row_or_describe_the_treatment():
    expected = pooled("moderators = [age]").rows
    for age in (DATA.age.where(DATA.time == 1), DATA.age.where(DATA.phase == "B", 0)):
        assert_same(pooled("moderators = [age]", DATA.assign(age=age)).rows, expected)


def test_alternating_treatments_pool_by_treatment_with_a_warning():
    data = table(
        a=("ABCBACCABABC", [9, 3, 6, 2, 10, 5, 7, 8, 1, 9, 3, 6]),
        b=("BCAACBBACCBA", [1, 4, 9, 8, 5, 2, 3, 9, 6, 5, 2, 7]),
    )
    result = estimate(f"pool({RATIO}, subgroups = phase)", data, design="alternating", phases=ABC)
    strong, weak = result.select(quantity="subgroup")
    assert (strong.term, weak.term) == ("phase[B]", "phase[C]")
    assert strong.ci_upper < weak.ci_lower
    assert "Some cases give several effects" in notes(result)
    assert "Some cases give several effects" not in notes(pooled("", TWO["a"]))


def test_a_subgroup_of_one_study_says_why_it_has_no_error():
    result = pooled("subgroups = lab, leave_one_out = true", DATA.assign(lab=DATA.study == "S0"))
    (lone,) = (row for row in result.select(quantity="subgroup") if row.se is None)
    assert "single study" in notes(lone)
    assert "subgroup is empty" in notes(result.row(quantity="without_study", term="S0"))
    assert result.row(quantity="moderator_f").estimate is None


@pytest.mark.parametrize(
    ("of", "described"),
    [
        (RATIO, COUNTS),
        (
            "log_prevalence_ratio()",
            "recording partial_interval(active = 10 s, scale = percent); improvement decrease",
        ),
    ],
)
def test_leaving_one_study_out_is_a_refit(of, described):
    def fit(data, arguments=""):
        call = f"pool({of}{arguments})" + " given mean_duration >= 20 s" * (of != RATIO)
        return estimate(call, data, described, **LAYOUT)

    rows = fit(DATA, ", leave_one_out = true").select(quantity="without_study")
    assert len(rows) == 6
    assert_same(rows, [fit(DATA[DATA.study != row.term]).row() for row in rows], 1e-5)


def test_one_study_has_nothing_to_leave_out():
    result = from_table(effects(), "leave_one_out = true", "estimate = y; se = se")
    assert "only one study" in notes(result) and "add `study = ...`" in notes(result)


def test_bounds_are_pooled_end_by_end_and_carry_their_claims():
    described = "recording partial_interval(active = 10 s, scale = percent); improvement decrease"
    call = "pool(log_prevalence_ratio()) given mean_duration >= 10 s"
    bounds, centre = estimate(call, DATA, described, **LAYOUT), pooled(described=described)
    assert bounds.estimate is None and bounds.assumptions == ("mean_duration >= 10 s",)
    assert (bounds.bound_lower, bounds.ci_upper) == pytest.approx(
        (centre.estimate - np.log(2), centre.ci_upper + np.log(2))
    )
    assert "For every effect pooled: This is a ratio of interval scores" in notes(centre)


def test_an_approximation_is_carried_into_the_pool():
    call = "pool(log_interim_ratio()) given unchanged(mean_duration), brief_events"
    assert "only approximates" in notes(estimate(call, DATA, **LAYOUT))


def test_percent_change_is_as_recorded_when_signs_are_reversed():
    plain, turned = pooled(), pooled(of="log_response_ratio(toward = increase)")
    assert turned.estimate == pytest.approx(-plain.estimate)
    assert_same(turned.select(quantity="percent_change"), plain.select(quantity="percent_change"))
    toward = ["log_response_ratio(toward = increase)"] * 2
    spec = blocks(*toward, described=(COUNTS, COUNTS.replace("decrease", "increase")))
    change = run(spec, **TWO)["z.p"].row(quantity="percent_change")
    assert "Some signs were reversed" in notes(change)


def test_nap_is_tested_against_one_half():
    nap, tau = pooled(of="nap()"), pooled(of="tau()")
    assert (2 * nap.estimate - 1, nap.p_value) == pytest.approx((tau.estimate, tau.p_value))
    assert ("end of this index's scale" in notes(nap)) == (nap.ci_upper > 1)


def test_what_cannot_be_estimated_is_named_and_the_rest_is_pooled():
    lacking = (DATA.study == "S1") & (DATA.case == "c2")
    data = DATA.assign(y=DATA.y.mask(lacking & (DATA.phase == "B")).mask(DATA.study == "S4", -9))
    results = run(study(COUNTS, f"estimate e = {RATIO}; estimate p = pool(e)", **LAYOUT), s=data)
    assert {found.severity for found in results.diagnostics} == {"warning"}
    assert "-9" in notes(results["s.e"].row(study="S4"))
    assert 'case "c2" of study "S1" and study "S4"' in notes(results["s.p"])
    assert_same(results["s.p"].rows, pooled("", DATA[~lacking & (DATA.study != "S4")]).rows)


def test_a_block_that_cannot_be_estimated_is_left_out_of_between_case_effects():
    spec = blocks("bc_smd(MB1)", "bc_smd(MB1)")
    results = run(spec, a=TWO["a"], b=TWO["b"].query("case == 'c0'"))
    assert [(found.severity, found.code) for found in results.diagnostics] == [
        ("warning", "too-few-cases")
    ]
    assert results["z.p"].estimate == pytest.approx(results["a.e"].estimate)
    assert 'study "b"' in notes(results["z.p"])


def test_rows_of_a_table_that_are_left_out_are_numbered():
    data = effects().assign(age=[None, *range(17)])
    data.loc[4, "se"] = None
    assert "row 1 and row 5." in notes(from_table(data, "moderators = [age]"))


def test_a_study_with_no_estimate_has_no_follow_up_to_disagree():
    data = DATA[(DATA.study != "S0") | (DATA.phase == "A")]
    result = pooled("", data, "log_response_ratio(model = piecewise)")
    assert result.row(quantity="studies").estimate == 5


def test_averages_of_studies_can_be_pooled_but_not_twice():
    result = run(blocks(RATIO, RATIO, call="pool([pool(a.e), pool(b.e)], method = fixed)"), **TWO)
    own = [pooled("", data) for data in TWO.values()]
    expected = np.average([row.estimate for row in own], weights=[row.se**-2 for row in own])
    assert result["z.p"].estimate == pytest.approx(expected)
    assert result["z.p"].row(quantity="studies").estimate == 2
    (found,) = refusal(blocks(RATIO, RATIO, call="pool([pool(a.e), pool([a.e, b.e])])"), **TWO)
    assert found.code == "counted-twice"


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        (RATIO, "log_incidence_ratio()", "different-metrics"),
        ("within_case_smd()", "within_case_smd(sd = pooled)", "different-metrics"),
        (RATIO, f"pool({RATIO})", "different-levels"),
        (RATIO, "log_response_ratio(toward = increase)", "different-directions"),
        (
            "log_response_ratio(model = piecewise, follow_up = 2)",
            "log_response_ratio(model = piecewise, follow_up = 3)",
            "different-follow-ups",
        ),
    ],
)
def test_types_that_disagree_are_refused_before_any_data_are_read(first, second, code):
    with pytest.raises(sclang.SpecError) as caught:
        sclang.compile(blocks(first, second))
    (found,) = caught.value.diagnostics
    assert found.code == code
    assert "`a.e`" in found.message and "`b.e`" in found.message
