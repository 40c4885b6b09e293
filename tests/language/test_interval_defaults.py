"""Defaults and notes that exist because a simpler interval undercovers."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage.groups import INSTRUMENTED, pushed
from benchmarks.coverage.pools import REPORTED, STUDIES, normal_review
from benchmarks.coverage.single_case import AB, CASES, COUNTS, ROLES, SERIAL, phases, series, skewed
from tests.running import run

DRIFTING = 30 + np.rint(12 * np.sin(np.arange(60) / 3))
JUMPY = 30 + np.resize([4, -5, 2, -3, 6, -1, 0], 60)


def result(statements, roles, call, table, block="study"):
    spec = f"{block} s {{\n{statements}\ndata {{ {roles} }}\nestimate e = {call}\n}}"
    return run(spec, s=table)["s.e"]


def notes(call, outcomes, lengths=(12, 12)):
    table = series(phases(*lengths), outcomes[: sum(lengths)])
    return " ".join(result(f"{COUNTS}\n{SERIAL}", ROLES, call, table).notes)


@pytest.mark.parametrize(
    "call",
    [
        *("mean_difference()", "within_case_smd()", "percent_of_goal(goal = 90)", "nap()"),
        *("log_response_ratio()", "log_median_ratio()", "log_response_ratio(model = stable)"),
        "log_response_ratio(model = gradual, follow_up = 3)",
    ],
)
def test_autocorrelation_is_noted(call):
    assert "Neighbouring sessions" in notes(call, DRIFTING, (24, 24))
    assert "too narrow" not in notes(call, JUMPY, (24, 24))


def test_only_normal_intervals_are_noted_for_short_phases():
    assert "fewer than 8" in notes("log_response_ratio()", JUMPY, (7, 12))
    assert "fewer than 8" not in notes("log_response_ratio()", JUMPY, (8, 12))
    assert "fewer than 8" not in notes("mean_difference()", JUMPY, (7, 12))


def test_tau_bc_and_persistent_series_are_noted():
    assert "slope as known" in notes("tau_bc()", JUMPY)
    assert "too narrow" in notes("log_response_ratio(model = serial)", DRIFTING, (30, 30))
    assert "too narrow" not in notes("log_response_ratio(model = serial)", JUMPY, (30, 30))


def test_skew_and_varying_trends_are_noted():
    table = skewed(np.random.default_rng(1), 1)
    assert "skewed" in " ".join(result(AB, CASES, "bc_smd(MB1)", table).notes)
    table["outcome"] = np.random.default_rng(1).normal(table["case"] + table["phase"])
    assert "too narrow" not in " ".join(result(AB, CASES, "bc_smd(MB1)", table).notes)
    assert "fewer than 9 cases" in " ".join(result(AB, CASES, "bc_smd(MB4)", table).notes)


def pooled(estimates, options=""):
    table = {"study": range(len(estimates)), "estimate": estimates}
    table = {name: list(own) for name, own in table.items()} | {"variance": [0.04] * len(estimates)}
    return result("", REPORTED, f"pool({options})", table, "synthesis").row()


def test_equally_precise_studies_pool_as_a_t_test():
    estimates = [0.1, 0.9, 0.4, 1.3]
    assert pooled(estimates).p_value == pytest.approx(stats.ttest_1samp(estimates, 0).pvalue)
    assert "Knapp-Hartung" in pooled(estimates).method
    assert pooled(estimates, "knapp_hartung = false").df is None


def test_studies_that_agree_too_well():
    assert "may be too narrow" in " ".join(pooled([0.5, 0.51, 0.49]).notes)
    assert pooled([0.5] * 4).se == pytest.approx(0.1)


@pytest.mark.parametrize("index", ["nap()", "within_case_smd()"])
def test_indices_whose_errors_follow_them_are_pooled_unweighted(index):
    table = normal_review(8, 0, np.random.default_rng(1), 1)
    mean = np.mean([row.estimate for row in result(AB, STUDIES, index, table).select()])
    assert result(AB, STUDIES, f"pool({index})", table).estimate == pytest.approx(mean)
    weighted = result(AB, STUDIES, f"pool({index}, weights = precision)", table)
    assert f"The plain mean is {mean:.2f}" in " ".join(weighted.notes)


@pytest.mark.parametrize(("strength", "replaced"), [(40, True), (400, False)])
def test_one_instrument_must_be_very_strong_for_a_t_interval(strength, replaced):
    table = pushed(strength, 1, np.random.default_rng(1), 0)
    roles = "outcome = y; exposure = dose; instruments = [z0]"
    found = result("design instrumental", roles, f"complier_effect() given {INSTRUMENTED}", table)
    assert (found.ci_lower == found.row(quantity="anderson_rubin").ci_lower) == replaced
    assert ("Anderson-Rubin" in " ".join(found.notes)) == replaced
