"""Simulations and sweeps of group designs."""

from concurrent.futures import ProcessPoolExecutor

import pytest
from scipy import stats

import sclang
from tests.language.group_studies import METHODS, people, result, spec
from tests.running import SPECS, figure, refusal, run

ARMS = "randomized", "group = t; outcome = y"
NO_EFFECT_TO_SET = ("line", "rosenbaum", "robustness", "bounds")


def simulated(method, options, data=None):
    text = spec(*method, more=f"power p = simulate(e, {options})")
    return run(text, s=people() if data is None else data)["s.p"]


@pytest.mark.parametrize("name", [name for name in METHODS if name not in NO_EFFECT_TO_SET])
def test_estimates_centre_on_the_effect_that_is_set(name):
    found = simulated(METHODS[name], "replicates = 30, effect = 0.4")
    bias = found.row(quantity="bias")
    assert figure(found, "true_value") == pytest.approx(0.4)
    assert abs(bias.estimate) < 4 * bias.se
    assert figure(found, "failed_share") == 0
    assert figure(found, "coverage") > 0.75


@pytest.mark.parametrize("name", NO_EFFECT_TO_SET)
def test_other_results_are_simulated_as_the_data_stand(name):
    assert figure(simulated(METHODS[name], "replicates = 5"), "failed_share") == 0
    (found,) = refusal(spec(*METHODS[name], more="power p = simulate(e, effect = 1)"), s=people())
    assert found.code == "not-simulable"


def test_power_is_that_of_the_t_test():
    data = people().assign(t=lambda d: d.period, y=lambda d: d.v)
    found = simulated((*ARMS, "standardized_difference()"), "effect = 0.5, cases = 80", data)
    expected = stats.nct.sf(stats.t.isf(0.025, 78), 78, 0.5 * 20**0.5)
    assert found.estimate == pytest.approx(expected, abs=0.04)


def test_clusters_are_drawn_whole():
    method = "randomized", "group = t; outcome = y; cluster = school", "average_effect()"
    found = simulated(
        method, "effect = 0, replicates = 1200", people().assign(t=lambda d: d.school % 2)
    )
    assert found.estimate == pytest.approx(0.05, abs=0.03)
    assert figure(found, "relative_variance") == pytest.approx(1, abs=0.25)
    assert "24 clusters" in found.notes[0]


def test_the_least_detectable_g_is_found_whatever_the_units():
    data = people().assign(t=lambda d: d.period, y=lambda d: 1e6 * d.v)
    options = "effect = ?, power = 80%, replicates = 100"
    found = simulated((*ARMS, "standardized_difference()"), options, data)
    assert found.estimate == pytest.approx(2.8 / 60**0.5, rel=0.2)


def test_a_search_for_cases_goes_to_the_size_of_a_trial():
    data = people().assign(t=lambda d: d.period, y=lambda d: d.v)
    options = "effect = 0.15, cases = ?, power = 80%, replicates = 50"
    found = simulated((*ARMS, "standardized_difference()"), options, data)
    assert found.estimate == pytest.approx(4 * (2.8 / 0.15) ** 2, rel=0.4)


def test_the_delta_interval_and_the_true_value_draw_no_bootstrap(monkeypatch):
    from sclang.estimators.groups import mediation

    design, roles, _, claims = METHODS["mediation"]
    calls, resample = [], mediation._resampled_products
    monkeypatch.setattr(
        mediation, "_resampled_products", lambda *given: calls.append(1) or resample(*given)
    )
    simulated((design, roles, "indirect_effect(interval = delta)", claims), "replicates = 5")
    assert not calls
    simulated(METHODS["mediation"], "replicates = 5, effect = 0.2")
    assert len(calls) == 1 + 5


def test_a_pool_of_both_kinds_is_simulated_alike_on_any_workers():
    text = """use "trials_and_single_cases.sc"
    synthesis plan { power p = simulate(pool([tutoring.g, reading.g]), replicates = 130) }"""
    program = sclang.compile(text, SPECS)
    found = program.run()["plan.p"]
    with ProcessPoolExecutor(1) as workers:
        assert program.run(executor=workers)["plan.p"].rows == found.rows
    assert figure(found, "failed_share") == 0


def test_a_simulated_data_set_can_be_analysed_by_its_own_spec():
    program = sclang.compile(spec(*METHODS["crossover"]))
    drawn = program.simulate(data={"s": people()})
    assert len(drawn["y"]) == 240
    assert program.run({"s": drawn})["s.e"].se > 0


def test_a_sweep_finds_the_direct_effect_at_which_the_conclusion_turns():
    design, roles, call, _ = METHODS["encouraged"]
    sweep = "sensitivity w = e over direct_effect in -1..1"
    text = spec(design, roles, call, ["exclusion", "constant_effect"], more=sweep)
    turn = run(text, s=people())["s.w"].select(quantity="breakdown")[0].estimate
    there = result(
        design, roles, f"encouragement_effect(direct_effect = {turn})", ["constant_effect"]
    )
    assert there.ci_lower == pytest.approx(0, abs=1e-5)
