"""Effect sizes within series, through specs, on made-up data."""

from math import log

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.language.cases import (
    ABC,
    COUNTS,
    PERCENTS,
    assert_same,
    estimate,
    simulated,
    study,
    table,
)
from tests.running import notes, refusal, run

RATIOS = ("log_response_ratio()", "log_median_ratio()")
OVERLAP = ("nap()", "tau()", "tau_u()", "tau_bc()", "pnd()", "pem()", "pand()", "ird()")
STANDARDIZED = ("within_case_smd()", "within_case_smd(sd = pooled)")
MODELS = ("log_response_ratio(model = piecewise)", "log_response_ratio(model = gradual)")
EVERY = (*RATIOS, *OVERLAP, *STANDARDIZED, *MODELS, "log_odds_ratio()", "percent_of_goal(goal = 0)")
ABAB = table(a=("AAABBBAAABBB", [9, 8, 10, 3, 2, 4, 7, 9, 8, 1, 2, 3]))
DATA = simulated()
seeds = st.integers(0, 10**6)


def headlines(calls, data, described=PERCENTS, **layout):
    results = (f"estimate e{at} = {call}" for at, call in enumerate(calls))
    spec = study(described, *results, design="multiple_baseline", **layout)
    return [row for row in run(spec, s=data).rows if row.primary]


def test_figures_worked_out_by_hand():
    data = table(a=("AAABBBB", [4, 8, 6, 5, 2, 4, 1]))
    expected = {
        "mean_difference()": -3,
        "log_response_ratio(bias_correct = false)": log(0.5),
        "log_response_ratio()": log(0.5) + (10 / 3) / 72 - 4 / 216,
        "log_odds_ratio(bias_correct = false)": log(3 / 97 * 94 / 6),
        "log_median_ratio()": log(0.5),
        "within_case_smd(bias_correct = false)": -1.5,
        "percent_of_goal(goal = 2)": 75,
        "nap()": 10.5 / 12,
        "tau()": 9 / 12,
        "tau_u()": 10 / 12,
        "pnd()": 0.5,
        "pem()": 1,
        "pand()": 6 / 7,
        "ird()": 1 - 7 / 24,
    }
    found = [row.estimate for row in headlines(expected, data)]
    assert found == pytest.approx(list(expected.values()))


@settings(max_examples=8)
@given(seeds)
def test_row_order_and_labels_do_not_matter(seed):
    data = simulated(seed)
    other = data.sample(frac=1, random_state=seed).assign(
        phase=lambda t: t.phase.map({"A": " Zebra", "B": "apple"}), case=lambda t: "x" + t.case
    )
    phases = 'baseline = "zebra"; treatment = "Apple"'
    assert_same(headlines(EVERY, other, phases=phases), headlines(EVERY, data))


@settings(max_examples=8)
@given(seeds, st.sampled_from([1e-6, 0.1, 1e6]), st.sampled_from([0, 1e6]))
def test_units_do_not_matter(seed, factor, shift):
    data, described = simulated(seed), "recording latency; improvement decrease"
    calls = OVERLAP + STANDARDIZED + (() if shift else RATIOS + MODELS)
    moved = data.assign(y=(data.y + shift) * factor)
    assert_same(headlines(calls, moved, described), headlines(calls, data, described), 1e-5)


def test_percentages_proportions_and_trials_agree():
    def shares(recording, divisor):
        described = f"recording {recording}; improvement decrease"
        return headlines(EVERY, DATA.assign(y=DATA.y / divisor), described)

    percent = shares("momentary(intervals = 200, scale = percent)", 1)
    assert_same(shares("momentary(intervals = 200, scale = proportion)", 100), percent, 1e-5)
    assert_same(shares("trials(count = 200, scale = count)", 0.5), percent, 1e-5)


@pytest.mark.parametrize(("step", "shift"), [(1, 2000), (7, 0), (0.5, 3)])
def test_the_scale_of_time_does_not_matter(step, shift):
    moved = DATA.assign(time=DATA.time * step + shift)
    assert_same(headlines(EVERY, moved), headlines(EVERY, DATA), 1e-6)


@settings(max_examples=8)
@given(seeds)
def test_signs(seed):
    data = simulated(seed)
    rising = "recording continuous(scale = percent); improvement increase"
    flipped = data.assign(y=100 - data.y)
    turned = (*OVERLAP, "within_case_smd(toward = increase)", "log_odds_ratio(toward = increase)")
    assert_same(headlines(turned, flipped, rising), headlines(turned, data))
    for form in ("log_response_ratio({})", "log_response_ratio({}, model = piecewise)"):
        plain = headlines([form.format("of = behavior")], data)
        for of in ("of = absence", "of = whichever, toward = decrease"):
            assert_same(headlines([form.format(of)], flipped, rising), plain)


def test_toward_turns_the_interval_but_not_the_percent_change():
    plain = estimate("log_response_ratio()", ABAB)
    turned = estimate("log_response_ratio(toward = increase)", ABAB)
    assert (turned.estimate, turned.ci_lower) == (-plain.estimate, -plain.ci_upper)
    assert_same(turned.rows[1:], plain.rows[1:])
    assert plain.rows[1].estimate == pytest.approx(100 * np.expm1(plain.estimate))
    assert "sign is reversed" in notes(turned)


def test_percent_change_says_what_changes():
    odds = estimate("log_odds_ratio()", ABAB, PERCENTS).row(quantity="percent_change")
    assert "in the odds" in notes(odds)
    gaps = estimate("log_interim_ratio() given unchanged(mean_duration)", ABAB, PERCENTS)
    longer = gaps.row(quantity="percent_change")
    assert gaps.estimate < 0 < longer.ci_lower < longer.estimate
    assert longer.estimate == pytest.approx(100 * np.expm1(-gaps.estimate))


@pytest.mark.parametrize("call", ["log_response_ratio", "nap", "tau_bc", "within_case_smd"])
def test_pairs_of_phases_are_analysed_apart(call):
    rows = estimate(f"{call}(by = phase_pair)", ABAB).select()
    assert [row.term for row in rows] == ["phases 1 and 2", "phases 3 and 4"]
    assert_same(rows, [estimate(f"{call}()", part).row() for part in (ABAB[:6], ABAB[6:])])


def test_treatment_first_keeps_the_sign_and_reports_the_odd_phase():
    row = estimate("log_response_ratio(by = phase_pair)", ABAB[3:]).row()
    assert row.estimate < 0
    assert "Treatment comes before baseline" in notes(row) and "no partner" in notes(row)
    spec = study(COUNTS, "estimate e = nap()", design="multiple_baseline")
    assert "baseline" in refusal(spec, s=ABAB[3:])[0].message


def test_each_alternating_treatment_is_compared_with_baseline():
    data = table(a=("ABCBACCABABC", [9, 3, 6, 2, 10, 5, 7, 8, 1, 9, 3, 6]))
    rows = estimate("log_response_ratio()", data, design="alternating", phases=ABC).select()
    alone = [data[data.phase != other].replace("C", "B") for other in "CB"]
    assert [row.term for row in rows] == ["B", "C"]
    assert_same(rows, [estimate("log_response_ratio()", own).row() for own in alone])
    joined = estimate("nap(by = condition)", data, design="alternating", phases=ABC)
    assert_same(joined.rows, estimate("nap()", data.replace("C", "B")).rows)


def test_each_criterion_is_compared_with_baseline():
    data = table(a=("AABBBB", [20, 22, 15, 13, 9, 5])).assign(k=[None, None, 15, 15, 10, 10])
    layout = {"design": "changing_criterion", "roles": "criterion = k"}
    rows = estimate("mean_difference(by = treatment)", data, **layout).select()
    assert {row.term: row.estimate for row in rows} == {"criterion 15": -7, "criterion 10": -14}


@pytest.mark.parametrize("by", ["condition", "phase_pair"])
@pytest.mark.parametrize("spread", ["sd = std", "variance = var"])
def test_reported_means_give_what_the_raw_data_give(by, spread):
    phases = ABAB.groupby([(ABAB.time - 1) // 3, "case", "phase"]).y
    reported = phases.agg(["mean", "std", "var", "count"]).reset_index()
    spec = study(
        "recording partial_interval(active = 10 s, intervals = 20, scale = percent)",
        f"estimate a = log_response_ratio(of = absence, by = {by})",
        f"estimate b = log_prevalence_odds_ratio(by = {by}) given mean_duration >= 5 s",
        f"estimate c = within_case_smd(by = {by}); estimate d = mean_difference(by = {by})",
    )
    summarised = spec.replace("outcome = y", f"mean = mean; {spread}; count = count")
    assert_same(run(summarised, s=reported).rows, run(spec, s=ABAB).rows)
    (found,) = refusal(summarised.replace("mean_difference", "log_median_ratio"), s=reported)
    assert "needs the role `outcome`" in found.message


def test_a_trend_model_uses_the_real_gaps_and_agrees_with_statsmodels():
    data = DATA[DATA.case == "c0"].drop([2, 9, 10])
    treated = (data.phase == "B") * 1
    design = np.column_stack([data.time * 0 + 1, data.time, treated, treated * (data.time - 10)])
    fit = sm.GLM(data.y, design, sm.families.Poisson()).fit(scale="X2")
    call = "log_incidence_ratio(model = piecewise, follow_up = 4)"
    row = estimate(call, data, design="multiple_baseline")
    assert (row.estimate, row.se) == pytest.approx((fit.params.iloc[2], fit.bse.iloc[2]), rel=1e-5)
    assert "order of the observations" in notes(estimate("tau_u()", data))


@pytest.mark.parametrize("model", ["piecewise", "gradual"])
def test_the_default_follow_up_is_reported_as_one_would_write_it(model):
    weekly = DATA.assign(time=7 * DATA.time)
    default = estimate(f"log_response_ratio(model = {model})", weekly, design="multiple_baseline")
    follow_up = default.select(quantity="follow_up")[0].estimate
    call = f"log_response_ratio(model = {model}, follow_up = {follow_up})"
    assert_same(estimate(call, weekly, design="multiple_baseline").rows, default.rows)


def test_serial_dependence_changes_the_error_and_needs_whole_steps():
    described = f"{COUNTS}\nmodel serial {{ fixed level + treatment; errors ar1 }}"
    data = table(a=("A" * 24 + "B" * 24, np.round(30 + 15 * np.sin(np.arange(48) / 3))))
    serial, stable = (
        estimate(f"log_incidence_ratio(model = {name})", data, described)
        for name in ("serial", "stable")
    )
    assert serial.estimate == pytest.approx(stable.estimate) and serial.se > 1.5 * stable.se
    uneven = data.assign(time=data.time + np.sqrt(data.time))
    (found,) = refusal(
        study(described, "estimate e = log_incidence_ratio(model = serial)"), s=uneven
    )
    assert "round(" in found.help
    assert_same(estimate("nap()", uneven).rows, estimate("nap()", data).rows)
