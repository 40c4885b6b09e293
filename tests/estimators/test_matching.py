"""Matching, weighting and subclasses on simulated data, against slow oracles."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import expit

from sclang.estimators.groups.matching import (
    critical_gamma,
    matched_differences,
    matched_pairs,
    matching,
    robustness_value,
    rosenbaum_bound,
    search,
    subclassification,
    weighting,
)
from sclang.estimators.groups.matching.propensity import fit_propensity
from sclang.estimators.groups.result import GroupError

NAMES = ["a", "b"]
METHODS = {
    "weighting": weighting,
    "subclasses": partial(subclassification, subclasses=3),
    **{
        f"{algorithm}-{distance}": partial(matching, algorithm=algorithm, distance=distance)
        for algorithm in ("nearest", "optimal")
        for distance in ("propensity", "mahalanobis")
    },
}
each_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
each_target = pytest.mark.parametrize("among", ["treated", "everyone"])
seeds = st.integers(0, 10_000)


def simulated(seed=0, rows=300, levels=None, odds=-0.8):
    """A constant effect of 1. With `levels`, the covariates are whole numbers and tie often."""
    rng = np.random.default_rng(seed)
    a, b = (
        rng.integers(-levels, levels + 1, (2, rows)) / levels
        if levels
        else rng.normal(size=(2, rows))
    )
    treated = rng.random(rows) < expit(odds + 0.5 * a + 0.3 * b)
    return {"a": a, "b": b, "t": treated * 1, "y": a + b + treated + rng.normal(size=rows)}


def run(method, data, **options):
    return method(data, "y", "t", NAMES, **options)


def numbers(fit):
    return np.r_[fit.effect.value, fit.effect.se, *(e.value for e in fit.supporting.values())]


def says(fit, words):
    return any(words in caution for caution in fit.effect.cautions)


@each_method
@each_target
@given(seed=seeds, levels=st.sampled_from([None, 1, 4]))
def test_row_order_changes_nothing(method, among, seed, levels):
    data = simulated(seed, levels=levels)
    order = np.random.default_rng(seed).permutation(300)
    fit = run(method, data, among=among)
    shuffled = run(method, {name: data[name][order] for name in data}, among=among)
    assert numbers(shuffled) == pytest.approx(numbers(fit), abs=1e-8)
    assert shuffled.weights == pytest.approx(fit.weights[order])


@each_method
@each_target
def test_units_and_order_of_covariates_change_nothing(method, among):
    data = simulated()
    moved = {**data, "a": data["a"] * 1e6, "b": 1e6 - data["b"], "y": data["y"] * 1e-6}
    fit, other = run(method, data, among=among), method(moved, "y", "t", NAMES[::-1], among=among)
    assert other.effect.value * 1e6 == pytest.approx(fit.effect.value)
    assert other.effect.se * 1e6 == pytest.approx(fit.effect.se)


@each_method
@each_target
def test_weights_reproduce_the_effect(method, among):
    data = simulated(levels=4)
    fit, treated = run(method, data, among=among), data["t"] == 1
    size = treated.sum() if among == "treated" else len(treated)
    assert np.bincount(treated, fit.weights) == pytest.approx([size, size])
    correction = fit.supporting.get(("bias_correction", None))
    assert (fit.weights * (2 * treated - 1)) @ data["y"] / size == pytest.approx(
        fit.effect.value[0] - (correction.value[0] if correction else 0)
    )


@pytest.mark.parametrize("cluster", [None, np.arange(300) // 5])
@pytest.mark.parametrize(("among", "odds"), [("everyone", -0.8), ("treated", 0.8)])
def test_the_bias_correction_is_exact_where_each_arm_is_linear(among, odds, cluster):
    data = simulated(odds=odds)
    effects = 1 + 2 * data["a"]
    data["y"] = 3 * data["a"] - data["b"] + data["t"] * effects
    fit = run(matching, data, among=among, distance="mahalanobis", cluster=cluster)
    concerned = (data["t"] == 1) | (among == "everyone")
    assert fit.effect.value[0] == pytest.approx(effects[concerned].mean())
    assert "bias-corrected" in fit.method


def test_matched_differences_average_to_the_matched_estimate():
    data = simulated()
    expected = run(matching, data, among="treated").effect.value[0]
    assert matched_differences(data, "y", "t", NAMES).mean() == pytest.approx(expected)


@each_method
def test_one_binary_covariate_gives_exact_stratification(method):
    data = simulated(rows=600)
    data["a"] = (data["a"] > 1.1) * 1
    means = [
        [data["y"][(data["a"] == a) & (data["t"] == t)].mean() for t in (0, 1)] for a in (0, 1)
    ]
    expected = np.bincount(data["a"]) @ np.diff(means)[:, 0] / 600
    assert method(data, "y", "t", ["a"]).effect.value[0] == pytest.approx(expected)


def test_propensity_agrees_with_statsmodels():
    from statsmodels.discrete.discrete_model import Logit

    data = simulated()
    oracle = Logit(data["t"], np.c_[np.ones(300), data["a"], data["b"]]).fit(disp=0)
    model = fit_propensity(data, "t", NAMES)
    assert model.coefficients == pytest.approx(oracle.params, rel=1e-8)
    assert model.deviance == pytest.approx(-2 * oracle.llf)


@pytest.mark.parametrize("dimensions", [1, 3])
@given(seed=seeds, share=st.sampled_from([0.1, 0.6, 1.0]))
def test_searches_agree_with_all_pairs(dimensions, seed, share):
    rng = np.random.default_rng(seed)
    pool, places = rng.normal(size=(90, dimensions)), rng.integers(1, 4, 90)
    pool = pool[np.argsort(pool[:, 0])]
    seekers = rng.normal(rng.normal(), 1, (int(share * places.sum()), dimensions))
    distances = cdist(seekers, pool)
    assert np.array_equal(search.nearest(seekers, pool), distances.argmin(axis=1))
    assert np.array_equal(search.nearest_other(pool), cdist(pool, pool).argsort(axis=1)[:, 1])

    left = places.copy()
    for row, pick in zip(distances, search.greedy(seekers, pool, places), strict=True):
        assert pick == np.where(left > 0, row, np.inf).argmin()
        left[pick] -= 1

    best, seats = search.optimal(seekers, pool, places), distances.repeat(places, axis=1)
    assert (np.bincount(best, minlength=90) <= places).all()
    total = distances[np.arange(len(seekers)), best].sum()
    assert total == pytest.approx(seats[linear_sum_assignment(seats)].sum())


def test_untied_pairs_have_the_paired_error_and_sensitivity():
    data = simulated()
    score, treated = fit_propensity(data, "t", NAMES).score, data["t"] == 1
    fit = run(matching, data, among="treated", algorithm="optimal")
    arms = {"treated": treated, "control": ~treated & (fit.weights > 0)}
    paired = {arm: data["y"][rows][np.argsort(score[rows])] for arm, rows in arms.items()}
    expected = matched_pairs({"gap": paired["treated"] - paired["control"]}, "gap")
    assert fit.effect.se == pytest.approx(expected.effect.se)
    for key, estimate in expected.supporting.items():
        assert fit.supporting[key].value == pytest.approx(estimate.value)


@pytest.mark.parametrize(
    ("among", "levels", "odds"),
    [("everyone", None, -0.8), ("everyone", 1, -0.8), ("treated", None, 0.8), ("treated", 1, -1.5)],
)
def test_errors_of_shared_matches_are_the_spread_of_the_estimates(among, levels, odds):
    effects = [
        run(matching, simulated(s, 500, levels, odds), among=among).effect for s in range(400)
    ]
    values, errors = np.array([[effect.value[0], effect.se[0]] for effect in effects]).T
    assert errors.mean() / values.std() == pytest.approx(1, abs=0.1)
    assert values.mean() == pytest.approx(1, abs=0.04)


def test_scarce_controls_are_reused_and_no_treated_row_is_dropped():
    data = simulated(odds=1)
    fit = run(matching, data, among="treated")
    assert (fit.weights[data["t"] == 1] == 1).all()
    assert says(fit, "reused")


@each_method
def test_repeating_rows_within_clusters_adds_no_precision(method):
    data = simulated(rows=500)
    repeated = {name: np.tile(column, 4) for name, column in data.items()}
    once = run(method, data, cluster=np.arange(500)).effect
    clustered = run(method, repeated, cluster=np.tile(np.arange(500), 4)).effect
    assert clustered.se == pytest.approx(once.se, rel=0.03)


def test_bias_that_coarse_subclasses_leave_is_measured():
    data = simulated(rows=20_000)
    coarse, fine = (run(subclassification, data, subclasses=count) for count in (3, 50))
    bias = coarse.supporting["remaining_bias", None].value[0]
    assert coarse.effect.value[0] - bias == pytest.approx(1, abs=0.04)
    assert says(coarse, "half its standard error")
    assert not fine.effect.cautions


def test_poor_overlap_is_cautioned():
    data = simulated()
    data["a"] = data["a"] + 3 * data["t"]
    assert says(run(weighting, data), "extrapolated")


@each_method
def test_an_interval_without_width_is_cautioned(method):
    assert says(run(method, simulated() | {"y": np.full(300, 0.1)}), "no width")


SPOILED = {
    "`b` is collinear with `a`": lambda d: {"b": 2 * d["a"] + 1},
    "`t` has no treated row": lambda d: {"t": 0 * d["t"]},
    "`t` has no control row": lambda d: {"t": 0 * d["t"] + 1},
    "`t` has values other than": lambda d: {"t": d["t"] + 1},
    "`t` have no overlap in `a`": lambda d: {"a": d["a"] + 20 * d["t"]},
    "of `a` and `b` occur in only one arm of `t`": lambda d: {"t": d["a"] + d["b"] > 0},
    "of `b` occur in only one arm of `t`": lambda d: {"b": d["t"] * (d["b"] > 1)},
    "`y` has missing": lambda d: {"y": np.r_[np.nan, d["y"][1:]]},
    "`a` has missing": lambda d: {"a": np.r_[np.inf, d["a"][1:]]},
}


@each_method
@pytest.mark.parametrize("message", SPOILED)
def test_refusals_name_the_columns(method, message):
    data = simulated() | {"c": np.random.default_rng(1).normal(size=300)}
    with pytest.raises(GroupError, match=message):
        method(data | SPOILED[message](data), "y", "t", ["a", "b", "c"])


def test_a_subclass_without_an_arm_is_refused():
    with pytest.raises(GroupError, match=r"`t` have no overlap in subclass .* `a` and `b`"):
        run(subclassification, simulated(), subclasses=60)


def test_only_optimal_mahalanobis_matching_has_a_limit():
    data = simulated(rows=12_000)
    with pytest.raises(GroupError, match="25,000,000 pairs"):
        run(METHODS["optimal-mahalanobis"], data, among="treated")
    best, greedy = (
        run(METHODS[name], data, among="treated").supporting["total_distance", None].value
        for name in ("optimal-propensity", "nearest-propensity")
    )
    assert best < greedy


@given(seed=seeds)
def test_critical_gamma_is_where_the_bound_reaches_alpha(seed):
    differences = np.random.default_rng(seed).normal(1, 1, 60).round(1)
    assert rosenbaum_bound(differences, critical_gamma(differences)) == pytest.approx(0.05)
    assert critical_gamma(-differences) == 1


def test_pairs_without_differences_show_nothing():
    assert rosenbaum_bound(np.zeros(5), 2) == critical_gamma(np.zeros(5)) == 1
    with pytest.raises(GroupError, match="Gamma"):
        rosenbaum_bound(np.ones(5), 0.5)


@pytest.mark.parametrize(("rows", "effect"), [(200, 0), (12, 20)])
def test_robustness_value_is_the_weakest_confounder_that_removes_significance(rows, effect):
    from scipy.special import stdtrit

    data = simulated(rows=rows, odds=0)
    fit = run(robustness_value, data | {"y": data["y"] + effect * data["t"]})
    value, se, df = fit.effect.value[0], fit.effect.se[0], fit.effect.df[0]
    strength = fit.supporting["robustness_value_for_significance", None].value[0]
    on_outcome = np.linspace(0, strength, 20_001)
    bias = se * np.sqrt(df * on_outcome * strength / (1 - strength))
    error = se * np.sqrt((1 - on_outcome) / (1 - strength) * df / (df - 1))
    assert ((value - bias) / error).min() == pytest.approx(stdtrit(df - 1, 0.975), rel=1e-4)
