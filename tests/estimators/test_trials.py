"""Power, solving and the optimum, pinned to the reference figures and to brute force."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import special

from sclang.estimators.estimate import Estimate
from sclang.estimators.reliability.components import given_variances
from sclang.estimators.reliability.decision import Measurement
from sclang.estimators.reliability.plans import Plan, Sparse
from sclang.estimators.reliability.terms import Design, Facet
from sclang.estimators.trials.designs import ClusterTrial, MultisiteTrial, TrialError
from sclang.estimators.trials.optimum import Costs, cheapest_plan, strongest_plan
from sclang.estimators.trials.power import (
    UnreachableError,
    power,
    power_given,
    solve,
    solve_given,
)
from tests.shared import needs_shared, reference, settings_of

SITES = MultisiteTrial(sites=15, per_site=6, effect=0.75, effect_variance=0.05, reliability=0.8)
SCHOOLS = ClusterTrial(clusters=40, cluster_size=20, icc=0.2, effect=0.3, explained=0.3)
KNOWN = given_variances(
    Design(Facet("class"), (Facet("rater"), Facet("day"), Facet("segment", ("class", "day")))),
    [
        (["class"], 0.11),
        (["rater"], 0.29),
        (["day"], 0.07),
        (["class:rater"], 0.12),
        (["class:day", "rater:day", "class:rater:day"], 0.14),
        (["segment", "rater:segment"], 0.38),
    ],
)


@needs_shared
def test_every_reference_figure():
    rows = [r for r in reference("reliability") if r["analysis"].startswith(("multisite", "clus"))]
    assert len(rows) == 86
    for row in rows:
        given = settings_of(row)
        given.pop("standardize", None)
        level = given.pop("outcome_level", None)
        given = {name.removeprefix("classes_"): float(value) for name, value in given.items()}
        target, quantity = given.pop("power", None), row["quantity"]
        trial = (
            ClusterTrial(on_persons=level == "person", **given)
            if level
            else MultisiteTrial(**given)
        )
        if target:
            unknown = {"mdes": "effect", "achieved_power": trial.outer}.get(quantity, quantity)
            value = solve(trial, unknown, target)
            trial = replace(trial, **{unknown: value})
        if quantity in ("ncp", "power", "achieved_power"):
            value = trial.noncentrality() if quantity == "ncp" else power(trial)
        assert value == pytest.approx(float(row["value"]), abs=float(row["tolerance"])), row


@pytest.mark.parametrize(
    ("trial", "unknown"),
    [(t, name) for t in (SITES, replace(SCHOOLS, reliability=0.9)) for name in t.ranges()],
)
def test_solving_finds_the_edge_for_every_argument(trial, unknown):
    target, allowed = power(trial) - 0.002, trial.ranges()[unknown]
    value = solve(trial, unknown, target)
    if (trial, unknown) == (SITES, "covariates"):  # they take nothing from the df between sites
        assert value == np.inf
        return
    assert power(replace(trial, **{unknown: value})) >= target
    worse = value - (allowed.step or 1e-7) * (1 if allowed.helps else -1)
    if allowed.least <= worse < np.inf:
        assert power(replace(trial, **{unknown: worse})) < target


def test_fixed_sites_match_a_simulated_analysis():
    trial = MultisiteTrial(sites=4, per_site=5, effect=1.2, reliability=0.7, fixed_sites=True)
    scores = np.random.default_rng(0).normal(0, 0.7**-0.5, (5, 4, 40_000))
    treated, control = scores[:2] + 1.2, scores[2:]
    pooled = (2 * treated.var(0) + 3 * control.var(0)).sum(0) / 12
    t = (treated.mean(0) - control.mean(0)).mean(0) / np.sqrt(pooled * (1 / 2 + 1 / 3) / 4)
    assert power(trial) == pytest.approx(np.mean(abs(t) > special.stdtrit(12, 0.975)), abs=0.007)


def test_covariates_follow_the_noncentral_t():
    shift = 0.3 / np.sqrt(4 * (0.2 * 0.7 + 0.8 * 0.5 / 20) / 40)
    critical = special.stdtrit(37, 0.975)
    expected = 1 - special.nctdtr(37, shift, critical) + special.nctdtr(37, shift, -critical)
    assert power(replace(SCHOOLS, explained_within=0.5)) == pytest.approx(expected, abs=1e-8)


def test_power_holds_at_the_extremes():
    assert power(replace(SITES, effect=0)) == pytest.approx(0.05)
    assert power(replace(SITES, reliability=0)) == pytest.approx(0.05)
    assert power(replace(SITES, effect=-0.75)) == power(SITES)
    assert power(replace(SITES, effect=1e6)) == power(replace(SITES, sites=10**9)) == 1


def test_an_unreachable_power_names_the_limit():
    limit = power(ClusterTrial(clusters=40, effect=0.3 / 0.2**0.5, on_persons=False))
    with pytest.raises(UnreachableError, match=f"at most {limit:.4g}") as raised:
        solve(replace(SCHOOLS, explained=0), "cluster_size", 0.8)
    assert raised.value.limit == pytest.approx(limit)


def test_bounds_on_reliability_give_bounds_on_power_and_sites():
    bounds = Estimate(bound_lower=np.array([0.25, 0]), bound_upper=np.array([0.5, 0.5]))
    found = power_given(SITES, bounds)
    assert [found.bound_lower[0], found.bound_upper[0]] == pytest.approx([0.375329, 0.632408], 1e-5)
    sites = solve_given(SITES, "sites", 0.8, bounds)
    assert (list(sites.bound_lower), list(sites.bound_upper)) == ([22, 22], [40, np.inf])


@pytest.mark.parametrize("seed", range(6))
def test_the_optimum_equals_brute_force(seed):
    site, unit, rater, day, rating = np.random.default_rng(seed).integers(1, [900, 400, 60, 60, 9])
    costs = Costs(site, unit, {"rater": rater, "day": day, "rater:segment": rating})
    trial, sparse = replace(SITES, effect=0.9, fixed_sites=seed % 3 == 0), seed % 2
    vary = {"sites": 24, "per_site": 12, "rater": 7, "day": 6, "segment": 5}
    lists = [range(2 - trial.fixed_sites, 25), range(2 + 2 * trial.fixed_sites, 13, 2)]
    k, c, r, d, s = np.array(list(product(*lists, range(1, 8), range(1, 7), range(1, 6)))).T
    visits = r * (1 if sparse else d)
    error = 0.41 / r + 0.07 / d + (0.14 + 0.38 / s) / np.minimum(d, visits)
    powers = replace(trial, sites=k, per_site=c, reliability=0.11 / (0.11 + error)).rejection_rate()
    totals = k * (site + c * (unit + rater * r + day * d + rating * visits * s))
    powers[visits < d] = 0
    measurement = Measurement(KNOWN, Plan({}, sparse=Sparse("day", "rater", 1) if sparse else None))

    cheapest = cheapest_plan(trial, costs, 0.8, vary, measurement)
    assert cheapest.cost == totals[powers >= 0.8].min() and cheapest.power >= 0.8
    strongest = strongest_plan(trial, costs, 0.7 * cheapest.cost, vary, measurement)
    assert strongest.power == pytest.approx(powers[totals <= 0.7 * cheapest.cost].max(), abs=1e-10)
    unlimited = cheapest_plan(trial, costs, 0.8, dict.fromkeys(vary), measurement)
    assert unlimited.cost <= cheapest.cost and unlimited.power >= 0.8


def test_the_best_cluster_size_is_the_classical_one():
    # sqrt(cost ratio * (1 - icc) / icc) = 10 (Raudenbush 1997)
    vary = {"clusters": None, "cluster_size": None}
    found = strongest_plan(replace(SCHOOLS, explained=0, effect=0.05), Costs(25, 1), 70_000, vary)
    assert (found.counts, found.cost) == ({"clusters": 2000, "cluster_size": 10}, 70_000)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: power(replace(SITES, reliability=1.2)), "reliability must be at most 1"),
        (lambda: power(replace(SITES, effect_variance=-1)), "must be at least 0"),
        (lambda: power(replace(SITES, sites=1)), "sites must be at least 2"),
        (lambda: power(replace(SITES, sites=2.5)), "whole number"),
        (lambda: power(replace(SCHOOLS, covariates=38)), "degrees of freedom"),
        (lambda: power(ClusterTrial(clusters=10, effect=1)), "value for cluster_size"),
        (lambda: solve(SITES, "sites", 1), "below 1"),
        (lambda: solve(replace(SITES, effect=0), "sites", 0.8), "at most 0.05"),
        (lambda: solve(SITES, "reliability", 0.95), "even at 1, power is at most 0.8903"),
        (lambda: cheapest_plan(SITES, Costs(1, 1), 0.9, {"sites": 15}), "at most 0.8194"),
        (lambda: cheapest_plan(SITES, Costs(1), 0.9, {"per_site": None}), "costs nothing"),
        (lambda: strongest_plan(SITES, Costs(10, 1), 5, {"sites": None}), "plan costs 32"),
    ],
)
def test_impossible_input_names_the_limit(attempt, message):
    with pytest.raises(TrialError, match=message):
        attempt()
