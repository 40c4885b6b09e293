"""Populations of behaviour streams, and interval records, through specs and the API."""

import re

import numpy as np
import pandas as pd
import pytest

import sclang
from tests.running import SPECS, refusal, run
from tests.shared import needs_shared, reference, settings_of

POISSON = (
    "duration(baseline) = exponential(mean = 30 s); interim(baseline) = exponential(mean = 90 s)"
)
PARTIAL = "partial_interval(active = 15 s, rest = 5 s, intervals = 60, scale = proportion)"
TIMED = "continuous(session = 20 min, scale = percent)"
MEMORYLESS = "given exponential(duration), exponential(interim)"
RECORDINGS = {
    "event_counting": "event_count(session = {length} s, scale = count)",
    "continuous_recording": "continuous(session = {length} s, scale = proportion)",
    "momentary_time_sampling": "momentary(session = {length} s, {shares})",
    "partial_interval": "partial_interval(active = {active} s, rest = {rest} s, {shares})",
    "whole_interval": "whole_interval(active = {active} s, rest = {rest} s, {shares})",
}


def study(results, population, recording=PARTIAL, schedule="cases = 1; phases = [8, 8]"):
    return f"""study s {{
      design multiple_baseline; improvement increase; recording {recording}
      schedule {{ {schedule} }}; population {{ {population} }}
      {results}
    }}"""


def records(results, recording, population=POISSON, schedule="sessions = 1"):
    text = study(results, population, recording, schedule)
    return text.replace("multiple_baseline; improvement increase", "interval_records")


def assert_near(row, expected):
    assert abs(row.estimate - expected) < 4 * (row.se or 2.5e-7)


def distribution(text):
    """The reference file's notation in the language's."""
    text = re.sub(r"\(mean (\d+)\)", r"(mean = \1 s)", text)
    text = re.sub(r"shape (\d+), scale (\d+)", r"shape = \1, mean = \1 * \2 s", text)
    if mixed := re.fullmatch(r"([\d.]+)\*(.*)\+([\d.]+)\*(.*)", text):
        return "mixture(parts = [{1}, {3}], weights = [{0}, {2}])".format(*mixed.groups())
    return "constant(0 s)" if text == "0" else text


def rows_of(*measures):
    return [
        pytest.param(
            row,
            settings_of(row),
            id=f"{row['case']}-{row['measure']}-{row['quantity']}",
        )
        for row in reference("behavior_stream")
        if row["measure"] in measures and row["quantity"] in ("mean", "variance")
    ]


@needs_shared
@pytest.mark.parametrize(("row", "given"), rows_of(*RECORDINGS))
def test_expected_and_simulated_scores_match_the_reference(row, given):
    length, count, active = (
        int(given[k]) for k in ("session_length", "intervals", "active_length")
    )
    recording = RECORDINGS[row["measure"]].format(
        length=length,
        active=active,
        rest=length / count - active,
        shares=f"intervals = {count}, scale = proportion",
    )
    population = "; ".join(
        f"{p}(baseline) = {distribution(given[p])}" for p in ("duration", "interim")
    )
    text = study("check e = expected_outcome()", population, recording, "phases = [2000, 2000]")
    program, expected = sclang.compile(text), float(row["value"])
    keys = {"quantity": "variance"} if row["quantity"] == "variance" else {}
    found = program.run()["s.e"].row(term="baseline", **keys).estimate
    assert found == pytest.approx(expected, abs=float(row["tolerance"]))
    scores = np.array(program.simulate()["outcome"])
    terms = (scores - scores.mean()) ** 2 if keys else scores
    assert abs(terms.mean() - expected) <= 4 * terms.std() / np.sqrt(len(terms)) + 1e-9


@needs_shared
@pytest.mark.parametrize(("row", "given"), rows_of("PND", "PEM", "NAP"))
def test_overlap_of_normal_outcomes_matches_the_reference(row, given):
    index = row["measure"].lower()
    call = "expected_overlap()" if row["quantity"] == "mean" else f"simulate({index}())"
    text = study(
        f"check o = {call}",
        "treatment = {delta}; var(error) = 1; autocorrelation = {autocorrelation}".format(**given),
        "score",
        f"cases = 1; phases = [{given['n_baseline']}, {given['n_treatment']}]",
    )
    keys = {"term": index} if row["quantity"] == "mean" else {"quantity": "variance"}
    assert_near(run(text)["s.o"].row(**keys), float(row["value"]))


@pytest.mark.parametrize("variation", ["", "; var(interim, by = case) = 0.5; var(treatment) = 0.5"])
def test_expected_overlap_is_the_mean_of_the_simulated_index(variation):
    text = study(
        "check o = expected_overlap(); power p = simulate(pnd())",
        f"{POISSON}; treatment = 0.7{variation}",
    )
    results = run(text)
    expected, found = results["s.o"].row(term="pnd"), results["s.p"].row()
    assert (expected.method == "exact") == (not variation)
    assert abs(found.estimate - expected.estimate) < 4 * np.hypot(found.se, expected.se or 0)


def test_treatment_is_the_log_interim_ratio():
    longer = f"{POISSON}; interim(treatment) = exponential(mean = 180 s)"
    stated, shifted = (
        [row.estimate for row in run(study("check e = expected_outcome()", population)).rows]
        for population in (longer, f"{POISSON}; treatment = {-np.log(2)}")
    )
    assert shifted == pytest.approx(stated)


def test_cases_differ_by_the_stated_variances():
    population = f"{POISSON}; var(duration, by = case) = 0.5; treatment = -1; var(treatment) = 0.3"
    text = study(
        "check e = expected_outcome()", population, TIMED, "cases = 1500; phases = [20, 20]"
    )
    program = sclang.compile(text)
    means = pd.DataFrame(program.simulate()).pivot_table("outcome", "case", "phase")
    logits = np.log(means / (100 - means))
    effects = logits.treatment - logits.baseline
    assert logits.baseline.var() == pytest.approx(0.5, rel=0.15)
    assert (effects.mean(), effects.var()) == pytest.approx((-1, 0.3), abs=0.06)
    for row in program.run()["s.e"].select():
        assert abs(row.estimate - means[row.term].mean()) < 4 * means[row.term].sem()


def test_each_case_is_judged_against_its_own_effect():
    text = study(
        "power p = simulate(log_prevalence_odds_ratio(), replicates = 500)",
        f"{POISSON}; treatment = -1; var(treatment) = 0.5; var(duration) = 0.05",
        TIMED,
        "cases = 1; phases = [20, 20]",
    )
    found = run(text)["s.p"]
    assert found.row(quantity="coverage").estimate > 0.9
    assert_near(found.row(quantity="bias"), 0)


def test_a_trend_and_latent_dependence_reach_the_scores():
    population = (
        "duration(baseline) = constant(0 s); interim(baseline) = constant(1 s)\n"
        "interim(trend) = 0.1; var(interim) = 0.2; autocorrelation = 0.6"
    )
    counted = "event_count(session = 5 min, scale = count)"
    text = study(
        "check e = expected_outcome()", population, counted, "cases = 1500; phases = [1, 1]"
    )
    table = pd.DataFrame(sclang.compile(text).simulate())
    logs = np.log(table.pivot_table("outcome", "case", "time"))
    assert (logs[2] - logs[1]).mean() == pytest.approx(-0.1, abs=0.04)
    assert (logs[1].var(), logs[1].corr(logs[2])) == pytest.approx((0.2, 0.6), rel=0.12)


@pytest.mark.parametrize("call", ["expected_outcome()", "expected_overlap()", "simulate(nap())"])
@pytest.mark.parametrize(
    "entry", ["interim(trend) = 500", "var(interim) = 1e9", "treatment = -1e5"]
)
def test_lengths_too_extreme_to_compute_are_refused(call, entry):
    (found,) = refusal(study(f"check e = {call}", f"{POISSON}; {entry}"))
    assert found.code == "not-estimable"


def test_an_effect_on_streams_is_solved_for():
    call = "simulate(log_prevalence_odds_ratio(), effect = ?, power = 80%, replicates = 400)"
    found = run(study(f"power p = {call}", POISSON, TIMED))["s.p"]
    assert found.row(quantity="true_value").estimate == pytest.approx(found.estimate)
    assert_near(found.row(quantity="power"), 0.8)


def test_bounds_cover_the_truth_only_if_their_assumption_holds():
    text = study(
        "let least = 2 s\n"
        "power p = simulate(pool(log_prevalence_ratio()), replicates = 200)"
        " given mean_duration >= least over least in [2 s, 10 min]",
        "duration(baseline) = exponential(mean = 2 s)\n"
        "duration(treatment) = exponential(mean = 20 s)\n"
        "interim(baseline) = exponential(mean = 40 s)",
        schedule="cases = 4; sessions = 16",
    )
    found = run(text)["s.p"]
    assert found.row(quantity="true_value", least=2).estimate == pytest.approx(np.log(7))
    assert found.row(quantity="coverage", least=2).estimate > 0.95
    assert found.row(quantity="coverage", least=600).estimate < 0.05


@pytest.mark.parametrize(
    "recording",
    [
        "momentary(session = 80 min, intervals = 240)",
        "partial_interval(active = 15 s, rest = 5 s, intervals = 240)",
        "augmented_interval(active = 15 s, rest = 5 s, intervals = 240)",
    ],
)
def test_interval_records_recover_prevalence_and_incidence(recording):
    calls = "; ".join(
        f"power {name} = simulate(session_{name}(), replicates = 60) {MEMORYLESS}"
        for name in ("prevalence", "incidence")
    )
    results = run(records(calls, recording))
    for name, truth in (("prevalence", 0.25), ("incidence", 0.5)):
        found = results[f"s.{name}"]
        assert found.row(quantity="true_value").estimate == pytest.approx(truth)
        assert_near(found.row(), truth)
        assert found.row(quantity="coverage").estimate > 0.85


def test_each_simulated_session_is_judged_against_its_own_stream():
    text = records(
        f"power p = simulate(session_prevalence(), replicates = 20) {MEMORYLESS}",
        "momentary(session = 80 min, intervals = 240)",
        f"{POISSON}; interim(trend) = -1; var(interim, by = case) = 0.3",
        "cases = 2; sessions = 3",
    )
    errors = run(text)["s.p"].select(quantity="rmse")
    assert len(errors) == 6
    assert max(row.estimate for row in errors) < 0.07


def test_written_interval_records_can_be_read_back():
    text = records(
        "data { time = visit; interval = k; momentary = m; partial = p; whole = w }\n"
        f"estimate e = session_prevalence() {MEMORYLESS}",
        "augmented_interval(active = 15 s, intervals = 400)",
        schedule="cases = 1; sessions = 3",
    )
    program = sclang.compile(text)
    columns = program.simulate()
    assert {"visit", "k", "m", "p", "w"} <= columns.keys()
    rows = program.run({"s": columns})["s.e"].select()
    assert len(rows) == 3
    for row in rows:
        assert_near(row, 0.25)


def test_interval_records_have_no_treatment():
    call = f"power p = simulate(session_prevalence(), effect = 1) {MEMORYLESS}"
    for text in (call, call.replace(", effect = 1", "") + " over treatment in [1]"):
        (found,) = refusal(records(text, "momentary(session = 20 min, intervals = 60)"))
        assert "does not go with `design interval_records`" in found.message


def test_the_streams_example_runs():
    results = sclang.load(SPECS / "behavior_streams.sc").run()
    assert results.diagnostics == ()
    assert results["misleading.bounds"].row(quantity="coverage").estimate == 1
    assert_near(results["recovery.incidence"].row(), 0.5)
