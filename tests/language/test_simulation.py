"""`simulate` of normal populations, through specs and the API."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sclang
from sclang.runtime import replicating
from tests.running import SPECS, command, figure, refusal, run
from tests.shared import needs_shared, reference

NORMAL = "treatment = 1; var(level) = 0.4; var(error) = 0.6; autocorrelation = 0.3"
PILOT = """design multiple_baseline; improvement increase
  data { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }"""


def plan(call, schedule="cases = 4; sessions = 16", population=NORMAL, more=""):
    return f"""study s {{
      design multiple_baseline; schedule {{ {schedule} }}; population {{ {population} }}
      {more}
      power p = {call}
    }}"""


def simulated(*parts, **named):
    return run(plan(*parts, **named))["s.p"]


def from_pilot(statements, table=None, study=PILOT):
    table = pd.read_csv(SPECS / "reading_simulated.csv") if table is None else table
    return run(f"study s {{ {study}\n{statements} }}", s=table)


def assert_near(row, expected):
    assert abs(row.estimate - expected) < 4 * row.se


def published_runs():
    runs = {}
    for row in reference("bc_smd_simulation"):
        method = "moments" if row["statistic"].startswith("hps_") else "reml"
        key = (*(row[name] for name in ("model", "m", "n", "phi", "rho", "ratio")), method)
        runs.setdefault(key, {})[row["statistic"].removeprefix("hps_")] = row
    return runs


@needs_shared
@pytest.mark.parametrize("key", published_runs(), ids="-".join)
def test_published_simulations_are_reproduced(key):
    (model, cases, sessions, phi, rho, ratio, method), rows = key, published_runs()[key]
    replicates, term = 4000, {"MB2": "treatment", "MB4": "trend"}.get(model)
    found = simulated(
        f"simulate(bc_smd({model}, method = {method}), replicates = {replicates})",
        f"cases = {cases}; sessions = {sessions}",
        f"treatment = 1; var(level) = {rho}; var(error) = 1 - {rho}; autocorrelation = {phi}"
        + (f"; var({term}) = {ratio} * {rho}" if term else ""),
        f"times {{ A = {sessions} / 2; B = 3 * {sessions} / 4 }}",
    )
    ours = {
        "g": figure(found, "mean"),
        "coverage_symmetric": figure(found, "coverage"),
        "variance_estimate": figure(found, "relative_variance") * figure(found, "variance"),
    }
    for name in ours.keys() & rows.keys():
        allowed = 4 * np.sqrt(float(rows[name]["variance"]) * (1 / replicates + 1 / 20_000))
        assert ours[name] == pytest.approx(float(rows[name]["mean"]), abs=allowed), name
    assert_near(found.row(quantity="variance"), float(rows["g"]["variance"]))
    assert (figure(found, "true_value"), figure(found, "failed_share")) == (pytest.approx(1), 0)


def test_figures_of_a_mean_difference_match_theory():
    found = simulated(
        "simulate(mean_difference(), replicates = 20_000)",
        "cases = 1; phases = [200, 200]",
        "treatment = 0.25; var(error) = 1",
    )
    assert_near(found.row(), stats.nct.sf(stats.t.isf(0.025, 398), 398, 2.5))
    expected = {"bias": 0, "variance": 0.01, "rmse": 0.1, "coverage": 0.95, "relative_variance": 1}
    for quantity, value in expected.items():
        assert_near(found.row(quantity=quantity), value)


@pytest.mark.parametrize("missing", ["0%", "40%"])
def test_monte_carlo_errors_match_the_scatter_between_seeds(missing):
    # The trend makes the bias depend on which sessions are lost.
    found = simulated(
        "simulate(mean_difference(), replicates = 400) over seed in 1..16",
        f"cases = 1; phases = [8, 8]; missing = {missing}",
        "treatment = -6; trend = 1; var(error) = 0.2",
    )
    for quantity in ("mean", "variance"):
        rows = found.select(quantity=quantity)
        scatter = np.std([row.estimate for row in rows], ddof=1)
        assert 0.6 < scatter / np.mean([row.se for row in rows]) < 1.5, quantity


def test_variance_includes_that_between_patterns_of_missing_sessions():
    found = simulated(
        "simulate(mean_difference(), replicates = 400)",
        "cases = 1; phases = [20, 20]; missing = 50%",
        "trend = 1; var(error) = 1e-6",
    )
    assert figure(found, "variance") == pytest.approx(2 * 35 * (1 / 10 - 1 / 20), rel=0.4)


def test_an_analysis_that_ignores_a_trend_is_biased():
    found = simulated(
        "simulate(bc_smd(MB1), replicates = 400) over model in [MB1, MB3]",
        population=f"{NORMAL}; trend = 0.2",
    )
    assert figure(found, "bias", model="MB1") > 0.3
    assert abs(figure(found, "bias", model="MB3")) < 0.1


def test_the_true_effect_counts_every_level_of_variation():
    found = simulated(
        "simulate(bc_smd(nested), replicates = 400)",
        "cases = 12; clusters = 4; series = 2; sessions = 10",
        "treatment = 2; var(level, by = cluster) = 1; var(level) = 1; var(level, by = series) = 1\n"
        "var(error) = 1",
        "model nested { fixed level + treatment; random level by cluster; random level by case\n"
        "random level by series }",
    )
    assert figure(found, "true_value") == pytest.approx(1)
    assert abs(figure(found, "bias")) < 0.05


def test_a_pooled_truth_is_the_populations_even_in_small_chunks():
    found = simulated(
        "simulate(pool(within_case_smd(), method = fixed), replicates = 200)",
        "cases = 2; phases = [60, 60]; missing = 1%",
        "var(treatment) = 1; var(error) = 1",
    )
    assert figure(found, "variance") == pytest.approx(0.5, rel=0.3)


def test_solved_cases_are_the_fewest_that_reach_the_target():
    solved = simulated("simulate(bc_smd(MB1), cases = ?, power = 95%, replicates = 400)")
    cases = solved.estimate
    swept = simulated(f"simulate(bc_smd(MB1), replicates = 400) over cases in {cases - 1}..{cases}")
    fewer, enough = (row.estimate for row in swept.select())
    assert fewer < 0.95 <= enough
    assert (figure(solved, "power_with_one_fewer"), figure(solved, "power")) == (fewer, enough)


def test_solved_sessions_reach_the_target():
    found = simulated(
        "simulate(bc_smd(MB1), power = 70%, replicates = 400)", "cases = 4; sessions = ?"
    )
    assert found.quantity == "sessions"
    assert figure(found, "power_with_one_fewer") < 0.7 <= figure(found, "power")


@pytest.mark.parametrize(("improvement", "sign"), [("increase", 1), ("decrease", -1)])
def test_a_solved_effect_matches_theory(improvement, sign):
    found = simulated(
        "simulate(mean_difference(), power = 80%)",
        "cases = 1; phases = [100, 100]",
        "treatment = ?; var(error) = 50",
        f"improvement {improvement}",
    )
    assert_near(found.row(), sign * 2.815)


def test_a_pilot_gives_the_schedule_and_the_population():
    results = from_pilot("estimate g = bc_smd(MB1); power p = simulate(g, replicates = 400)")
    found = results["s.p"]
    uncorrected = results["s.g"].estimate / (1 - 3 / (4 * results["s.g"].df - 1))
    assert figure(found, "true_value") == pytest.approx(uncorrected, rel=1e-3)
    assert any("starts at 5, 7, 9, 11, 13 and 15" in note for note in found.notes)


def test_a_partial_population_amends_the_fitted_model():
    found = from_pilot("population { treatment = 0 }; power p = simulate(bc_smd(MB1))")["s.p"]
    assert figure(found, "true_value") == 0
    assert found.estimate < 0.05


def test_case_level_results_resample_each_case():
    results = from_pilot("estimate d = mean_difference(); power p = simulate(d, replicates = 400)")
    for row in results["s.d"].select():
        assert figure(results["s.p"], "true_value", case=row.case) == pytest.approx(row.estimate)
        assert_near(results["s.p"].row(quantity="bias", case=row.case), 0)


def test_covariates_are_kept_from_the_pilot_and_cannot_be_planned():
    table = pd.read_csv(SPECS / "reading_simulated.csv")
    table["age"] = table.case.str[-1].astype(int)
    model = "model aged { fixed level + treatment + age; random level by case }"
    text = f"study s {{ {PILOT}\n{model}; power p = simulate(bc_smd(aged), replicates = 50) }}"
    assert sclang.compile(text).simulate(data={"s": table})["age"] == table.age.tolist()
    assert run(text.replace("50)", "50, cases = 12)"), s=table)["s.p"].estimate == 1
    (found,) = refusal(text.replace("50)", "50) over sessions in [9]"), s=table)
    assert found.code == "not-simulable"


def test_a_study_that_cannot_be_simulated_keeps_its_row():
    table = pd.read_csv(SPECS / "reading_simulated.csv")
    table["paper"] = np.where(table.case == "Case 1", "alone", "rest")
    results = from_pilot(
        "population { treatment = 1; var(error) = 1 }\n"
        "power p = simulate(bc_smd(MB1), replicates = 100)",
        table,
        PILOT.replace("case = case", "study = paper; case = case"),
    )
    assert results["s.p"].row(study="alone").estimate is None
    assert results["s.p"].row(study="rest").estimate > 0.5
    assert [(d.severity, d.code) for d in results.diagnostics] == [("warning", "too-few-cases")]


def test_a_study_whose_pilot_cannot_be_fitted_does_not_stop_the_others():
    table = pd.read_csv(SPECS / "reading_simulated.csv")
    table["paper"] = np.where(table.case == "Case 1", "alone", "rest")
    study = PILOT.replace("case = case", "study = paper; case = case")
    calls = "estimate g = bc_smd(MB1); power p = simulate(g); power all = simulate(pool(g))"
    results = from_pilot(calls, table, study)
    assert figure(results["s.all"], "true_value") == figure(results["s.p"], "true_value")
    assert any(note.startswith("Not simulated") for note in results["s.all"].notes)
    assert results["s.p"].row(study="alone").estimate is None
    assert results["s.p"].row(study="rest").estimate > 0.5


def test_a_synthesis_of_planned_studies_gains_power():
    studies = [plan("simulate(g, replicates = 400)", more="estimate g = bc_smd(MB1)")] * 5
    text = "\n".join(own.replace("study s", f"study s{at}") for at, own in enumerate(studies))
    results = run(
        f"{text}\nsynthesis m {{ power p = simulate(pool([s0.g, s1.g, s2.g, s3.g, s4.g])) }}"
    )
    assert results["m.p"].estimate > results["s0.p"].estimate + 0.1
    assert figure(results["m.p"], "true_value") == pytest.approx(1)


def test_failed_replicates_are_counted_and_explained():
    found = simulated(
        "simulate(mean_difference(), replicates = 200)",
        "cases = 1; phases = [2, 30]; missing = 50%",
        "treatment = 100; var(error) = 1",
    )
    assert_near(found.row(quantity="failed_share"), 0.25)
    lost = figure(found, "failed_share") + figure(found, "no_interval_share")
    assert found.estimate == pytest.approx(1 - lost)
    assert any(f"{200 * figure(found, 'failed_share'):.0f} of 200" in note for note in found.notes)


def test_power_is_not_given_when_every_replicate_fails():
    text = plan(
        "simulate(log_response_ratio(), replicates = 20)",
        "cases = 1; sessions = 12",
        "level = -50; var(error) = 1",
        "recording event_count(scale = count)",
    )
    assert "every replicate failed" in refusal(text)[0].message


def test_a_result_without_a_test_shows_its_mean():
    found = simulated(
        "simulate(pnd())", "cases = 1; phases = [9, 5]", "var(error) = 1", "improvement increase"
    )
    assert found.quantity == "mean"
    assert_near(found.row(), 1 / 10)


def test_an_estimator_that_never_varies_has_no_relative_variance():
    results = from_pilot("power p = simulate(pool(nap()), cases = 2, replicates = 50)")
    assert results["s.p"].select(quantity="relative_variance") == []
    assert json.loads(results.to_json())["rows"]


def test_a_multiple_baseline_must_count_its_cases():
    (found,) = refusal(plan("simulate(bc_smd(MB1))", "sessions = 12"))
    assert "`cases`" in found.message


def test_memory_does_not_grow_with_the_replicates(monkeypatch):
    monkeypatch.setattr(replicating, "KEPT_BYTES", 0)  # It is never touched, but would be counted.

    def peak(replicates):
        call = f"simulate(bc_smd(MB1, method = moments), replicates = {replicates})"
        program = sclang.compile(plan(call, "cases = 3; sessions = 8"))
        tracemalloc.start()
        try:
            program.run()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(40 * 4096) < peak(8 * 4096) + 200_000


def test_the_example_data_are_what_their_generator_writes():
    _, written, _ = command("simulate", SPECS / "generators" / "reading.sc")
    kept = (SPECS / "reading_simulated.csv").read_text(encoding="utf-8-sig")
    assert written.split() == kept.split()


def test_the_planning_example_runs():
    results = sclang.load(SPECS / "planning.sc").run()
    assert results.diagnostics == ()
    assert results["plan.as_planned"].estimate < 0.8
    assert results["plan.cases_needed"].estimate > 4
    assert results["plan.smallest_effect"].estimate > 0.8
