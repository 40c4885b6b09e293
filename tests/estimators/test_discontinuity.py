"""Discontinuity estimates and their checks, on simulated data."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sclang.estimators.groups.discontinuity import Cutoff, global_polynomial, local_linear
from sclang.estimators.groups.result import GroupError

METHODS = {
    "local": local_linear,
    "neighbours": partial(local_linear, se="nn"),
    "global": partial(global_polynomial, order=2),
}
each_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
ZERO = Cutoff("x", 0)


def simulated(seed=7, rows=1500):
    """Taking the treatment `d` adds 1, and crossing 0 makes that likelier by 0.6."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    d = (rng.random(rows) < 0.2 + 0.6 * (x >= 0)) * 1.0
    y = np.sin(2 * x) + d + rng.normal(size=rows) * 0.5
    return {"x": x, "whole": np.round(x * 15), "d": d, "y": y}


def numbers(fit):
    effect = fit.effect
    return np.r_[effect.value, effect.se, effect.ci_lower, effect.ci_upper]


def bunching(fit):
    return fit.supporting["bunching", None]


def says(fit, words):
    return any(words in caution for caution in fit.effect.cautions)


BANDS = np.floor(simulated()["x"] * 40).astype(int)
# From rdrobust 2.1.1 for Python, with sharpbw for the fuzzy design: bandwidth, estimate, its
# error, bias-corrected estimate, its error.
RDROBUST = [
    ("whole", {"se": "nn"}, [6.1328657, 0.2429552, 0.1331042, 0.1755028, 0.144927]),
    (
        "x",
        {"se": "nn", "kernel": "uniform"},
        [0.343041, 0.6250761, 0.1179342, 0.5698686, 0.1281939],
    ),
    ("x", {"se": "nn", "received": "d"}, [0.4520355, 1.1182946, 0.1571769, 1.0108017, 0.1768077]),
    ("x", {"cluster": BANDS}, [0.4698237, 0.6361767, 0.1287188, 0.5811851, 0.1566942]),
    ("x", {"se": "hc1", "bandwidth": 0.5}, [0.5, 0.63374, 0.1093473, 0.8019261, 0.1552123]),
    ("x", {"se": "hc2", "bandwidth": 0.5}, [0.5, 0.63374, 0.1095854, 0.8019261, 0.1560516]),
    ("x", {"se": "hc3", "bandwidth": 0.5}, [0.5, 0.63374, 0.1102058, 0.8019261, 0.1577323]),
]


@pytest.mark.parametrize(("running", "options", "expected"), RDROBUST)
def test_agrees_with_rdrobust(running, options, expected):
    fit = local_linear(simulated(), "y", Cutoff(running, 0), **options)
    width, corrected = fit.supporting["bandwidth", None], fit.supporting["bias_corrected", None]
    found = np.r_[width.value, fit.effect.value, fit.effect.se, corrected.value, corrected.se]
    assert found == pytest.approx(expected, rel=1e-6)


@each_method
@given(seed=st.integers(0, 10_000), running=st.sampled_from(["x", "whole"]), fuzzy=st.booleans())
def test_row_order_and_units_change_nothing(method, seed, running, fuzzy):
    data, received = simulated(seed, 600), "d" if fuzzy else None
    order = np.random.default_rng(seed).permutation(600)
    moved = {"x": data[running] * 0.1 + 50, "y": data["y"] * 1e3 + 1e6, "d": data["d"]}
    moved = {name: column[order] for name, column in moved.items()}
    fit = method(data, "y", Cutoff(running, 0), received=received)
    other = method(moved, "y", Cutoff("x", 50), received=received)
    assert numbers(other) / 1e3 == pytest.approx(numbers(fit), rel=1e-5)
    assert bunching(other).value == pytest.approx(bunching(fit).value)


@each_method
@pytest.mark.parametrize("received", [None, "d"])
def test_mirroring_the_running_variable_and_the_rule_changes_nothing(method, received):
    data = simulated()
    mirrored = method(data | {"x": -data["x"]}, "y", Cutoff("x", 0, "below"), received=received)
    assert numbers(mirrored) == pytest.approx(numbers(method(data, "y", ZERO, received=received)))


@each_method
def test_a_rule_followed_in_every_row_is_sharp(method):
    data = simulated()
    fit = method(data | {"d": data["x"] >= 0}, "y", ZERO, received="d")
    assert numbers(fit) == pytest.approx(numbers(method(data, "y", ZERO)))
    assert fit.method.startswith("sharp")
    assert fit.supporting["crossovers", None].value == 0


@each_method
def test_rows_at_the_cutoff_follow_a_rule_of_at_or_below(method):
    data = simulated()
    data |= {"d": data["whole"] <= 0, "x": -data["whole"]}
    fit = method(data, "y", Cutoff("whole", 0, "below"), received="d")
    expected = method(data, "y", ZERO)
    assert numbers(fit) == pytest.approx(numbers(expected))
    assert bunching(fit).value == pytest.approx(-bunching(expected).value)


@each_method
def test_breaches_of_the_rule_are_counted_and_cautioned(method):
    data = simulated()
    fit = method(data, "y", ZERO, received="d")
    assert fit.supporting["crossovers", None].value == (data["d"] != (data["x"] >= 0)).sum()
    assert says(fit, "`d` does not follow the cutoff rule")
    assert says(method(data, "y", Cutoff("x", 0, "below"), received="d"), "less common below")
    assert says(method(data | {"d": data["d"][::-1]}, "y", ZERO, received="d"), "is weak")


def test_a_cluster_on_both_sides_counts_once():
    from statsmodels.regression.linear_model import WLS

    data, cluster = simulated(), np.arange(1500) % 60
    data["y"] += 3 * np.random.default_rng(1).normal(size=60)[cluster]
    x, near = data["x"], np.abs(data["x"]) < 1
    terms = np.c_[x >= 0, np.ones(1500), x, x * (x >= 0)][near]
    oracle = WLS(data["y"][near], terms, 1 - np.abs(x[near]))
    oracle = oracle.fit(cov_type="cluster", cov_kwds={"groups": cluster[near]})
    effect = local_linear(data, "y", ZERO, bandwidth=1, cluster=cluster).effect
    assert effect.value[0] == pytest.approx(oracle.params[0])
    assert effect.se[0] == pytest.approx(oracle.bse[0], rel=1e-3)  # CR1's factor is per side here
    assert effect.df[0] == 59


@pytest.mark.parametrize("running", ["x", "whole"])
def test_bunching_test_holds_its_level(running):
    fits = [global_polynomial(simulated(seed), "y", Cutoff(running, 0)) for seed in range(400)]
    assert 0.02 < np.mean([says(fit, "bunch") for fit in fits]) < 0.08


def test_bunching_recovers_a_known_jump_in_density():
    data = simulated(rows=40_000)
    kept = (data["x"] >= 0) | (np.arange(40_000) % 2 == 0)
    fit = local_linear({name: column[kept] for name, column in data.items()}, "y", ZERO)
    assert bunching(fit).value[0] == pytest.approx(np.log(2), abs=0.08)
    assert says(fit, "bunch")


def test_few_running_values_need_a_bandwidth_and_cannot_show_bunching():
    data = simulated()
    data["x"] = data["x"].clip(-2, 1.9) // 0.5
    with pytest.raises(GroupError, match="`x` takes only 4 different values"):
        local_linear(data, "y", ZERO)
    fit = local_linear(data, "y", ZERO, bandwidth=5)
    assert says(fit, "fewer than 10 values")
    assert bunching(fit).failures


@each_method
def test_an_outcome_without_noise_gives_its_jump(method):
    x = np.linspace(-1, 1, 201)
    for y in (2.0 * (x >= 0), x + 2 * (x >= 0)):
        assert method({"x": x, "y": y}, "y", ZERO).effect.value[0] == pytest.approx(2)


SPOILED = {
    "No row has `x` below": lambda d: {"x": d["x"] + 10},
    "No row has `x` above": lambda d: {"x": d["x"] - 10},
    "`x` takes": lambda d: {"x": np.sign(d["x"])},
    "`d` does not change at the cutoff of `x`": lambda _: {"d": np.ones(1500)},
    "`y` has the same value": lambda d: {"y": 0 * d["y"]},
    "`x` has missing": lambda d: {"x": np.r_[np.nan, d["x"][1:]]},
}


@each_method
@pytest.mark.parametrize("message", SPOILED)
def test_refusals_name_the_columns(method, message):
    data = simulated()
    with pytest.raises(GroupError, match=message):
        method(data | SPOILED[message](data), "y", ZERO, received="d")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwidth": 1e-4}, "Too few different values of `x`"),
        ({"bandwidth": 0}, "positive distance"),
        ({"se": "classical"}, "no classical errors"),
        ({"cluster": np.zeros(1500, dtype=int)}, "one cluster"),
    ],
)
def test_impossible_settings_are_refused(options, message):
    with pytest.raises(GroupError, match=message):
        local_linear(simulated(), "y", ZERO, **options)
