"""Trials through specs: the reference figures, `?`, carried bounds and the best plan."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.language.classrooms import DESIGN, STEADY, bounds, figures, study, variances
from tests.running import refusal, run
from tests.shared import needs_shared

MULTISITE = {
    **{"sites": 15, "per_site": 6, "effect": 0.6, "effect_variance": 0.05, "site_share": 0.15},
    **{"reliability": 0.7, "explained": 0.3, "alpha": 0.05},
}
CLUSTER = {
    **{"clusters": 40, "cluster_size": 20, "icc": 0.2, "effect": 0.3, "explained": 0.3},
    **{"explained_within": 0.4, "covariates": 2, "reliability": 0.8},
}
TRIALS = {"multisite_trial": MULTISITE, "cluster_trial": CLUSTER}
PLANNED = "estimate r = reliability(rater = 4, day = 1, segment = 6)"


def call(name="multisite_trial", /, **arguments):
    return f"{name}({', '.join(f'{key} = {value}' for key, value in arguments.items())})"


def answer(name="multisite_trial", /, **arguments):
    return run(study(f"power p = {call(name, **arguments)}"))["s.p"]


@needs_shared
def test_every_reference_figure():
    kinds = ("power", "mdes", "sample_size", "required_reliability")
    rows = figures("raudenbush2011", *(f"multisite_{kind}" for kind in kinds))
    rows += figures("none", *(f"cluster_{kind}" for kind in kinds))
    assert len(rows) == 86
    for stated, quantity, value in rows:
        name, outer = (
            ("cluster", "clusters") if "outcome_level" in stated else ("multisite", "sites")
        )
        arguments = {
            key.removeprefix("classes_"): number
            for key, number in stated.items()
            if key not in ("standardize", "outcome_level")
        }
        if "power" in stated:
            arguments[{"mdes": "effect", "achieved_power": outer}.get(quantity, quantity)] = "?"
        own = {"mdes": "effect", "achieved_power": "power", "ncp": "noncentrality"}
        row = answer(f"{name}_trial", **arguments).row(quantity=own.get(quantity, quantity))
        assert row.estimate == value, stated


@pytest.mark.parametrize(("name", "unknown"), [(n, own) for n in TRIALS for own in TRIALS[n]])
def test_solving_for_any_argument_gives_it_back(name, unknown):
    arguments = TRIALS[name]
    power = answer(name, **arguments, power="?").estimate
    found = answer(name, **arguments | {unknown: "?", "power": power - 1e-12})
    assert (found.quantity, found.estimate) == (unknown, pytest.approx(arguments[unknown]))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(2, 60), st.floats(0.05, 0.95), st.floats(0.05, 1), st.booleans())
def test_unreliability_costs_power_and_the_sign_of_the_effect_does_not(
    sites, reliability, effect, fixed
):
    trial = {"sites": sites, "per_site": 4, "fixed_sites": str(fixed).lower()}
    worse = answer(**trial, effect=effect, reliability=reliability).estimate
    assert answer(**trial, effect=-effect, reliability=reliability).estimate == worse
    assert 0.05 < worse < answer(**trial, effect=effect).estimate


def test_bounds_and_claims_carry_from_reliability_to_power_and_to_sites():
    trial = MULTISITE | {"reliability": "r"}
    needed = trial | {"sites": "?", "power": 0.8}
    results = run(
        study(
            variances(),
            PLANNED,
            f"power p = {call(**trial)}",
            f"power n = {call(**needed)}",
            f"power steady = p given {STEADY}",
        )
    )
    ends = bounds(results["s.r"])
    powers = [answer(**trial | {"reliability": end}).estimate for end in ends]
    assert bounds(results["s.p"]) == pytest.approx(powers)
    assert bounds(results["s.n"]) == [
        answer(**needed | {"reliability": e}).estimate for e in ends[::-1]
    ]
    assert results["s.steady"].estimate == pytest.approx(powers[0])
    assert "var(rater:day) == 0" in results["s.steady"].assumptions


def test_the_interval_of_a_fit_carries_to_power():
    trial = MULTISITE | {"reliability": "r"}
    data = 'data "classrooms_simulated.csv" { outcome = score }'
    results = run(study(DESIGN, data, f"{PLANNED} given {STEADY}", f"power p = {call(**trial)}"))
    for end in ("estimate", "ci_lower", "ci_upper"):
        alone = answer(**trial | {"reliability": getattr(results["s.r"], end)})
        assert getattr(results["s.p"], end) == pytest.approx(alone.estimate)


def test_a_sweep_of_power_reaches_the_plan_or_takes_results():
    results = run(
        study(
            variances(),
            f"{PLANNED} given {STEADY}",
            f"estimate more = reliability(rater = 7, day = 1, segment = 6) given {STEADY}",
            f"power p = {call(**MULTISITE | {'reliability': 'r'})}",
            "sensitivity raters = p over rater in [4, 7]",
            "sensitivity plans = p over reliability in [r, more]",
        )
    )
    raters, plans = (
        [row.estimate for row in results[f"s.{n}"].select()] for n in ("raters", "plans")
    )
    assert raters == plans and raters[0] == results["s.p"].estimate < raters[1]


def test_an_unreachable_point_of_a_sweep_is_a_null_row_that_names_the_limit():
    trial = call(sites=10, per_site="?", effect=1, effect_variance=0.2, power=0.8)
    results = run(study(f"power p = {trial} over effect in [0.3, 0.8]"))
    hopeless, fine = results["s.p"].select()
    assert hopeless.estimate is None and "at most 0.4739" in hopeless.notes[0]
    assert fine.estimate == 10 and not results.failed


def test_the_best_plans_are_those_that_a_sweep_of_every_plan_finds():
    sizes = {"sites": range(2, 15), "rater": (1, 2, 3), "day": (1, 2, 3)}
    costs = (
        "choose = [sites <= 14, rater <= 3, day <= 3], site_cost = 500, "
        "unit_cost = 100 + visit * (rater:day + rater:segment / 10)"
    )
    results = run(
        study(
            variances(),
            "let visit = 40",
            "estimate r = reliability(rater = 1, day = 1, segment = 5)",
            "power p = multisite_trial(sites = 2, per_site = 8, effect = 1.2, reliability = r)",
            "power all = p over sites in 2..14, rater in 1..3, day in 1..3",
            f"power cheap = cheapest_plan(p, power = 80%, {costs})",
            f"power strong = strongest_plan(p, budget = 25_000, {costs})",
        )
    )
    plans = [
        (
            sites * (500 + 8 * (100 + 60 * raters * days)),
            row.estimate or row.bound_lower,
            sites,
            raters,
            days,
        )
        for (sites, raters, days), row in zip(
            product(*sizes.values()), results["s.all"].select(), strict=True
        )
    ]
    cheapest = min(plan for plan in plans if plan[1] >= 0.8)
    strongest = max((plan for plan in plans if plan[0] <= 25_000), key=lambda plan: plan[1])
    for name, plan in {"s.cheap": cheapest, "s.strong": strongest}.items():
        found = [results[name].row(term=term).estimate for term in ("cost", "power", *sizes)]
        assert found == pytest.approx(plan)


@pytest.mark.parametrize(
    ("search", "words"),
    [
        ("choose = [sites, rater], unit_cost = 10", "rater costs nothing"),
        ("choose = [sites, raters], unit_cost = 10", "no count called raters"),
        ("choose = [sites <= 1e30], unit_cost = 10", "at most 1,000,000"),
        ("choose = [sites <= 9.5], unit_cost = 10", "whole number"),
        ("choose = [sites, sites], unit_cost = 10", "twice"),
        ("choose = [sites], unit_cost = 10 * visit", "no facet called `visit`"),
        ("choose = [sites], unit_cost = 10 - rater", "at least 0"),
        ("choose = [sites], unit_cost = rater * day", "only add terms"),
        ("choose = [sites <= 3], unit_cost = 10", "power is at most"),
    ],
)
def test_a_search_that_cannot_be_made_says_why(search, words):
    trial = f"power p = {call(**MULTISITE | {'reliability': 'r'})}"
    spec = study(variances(), PLANNED, trial, f"power c = cheapest_plan(p, power = 80%, {search})")
    assert words in refusal(spec)[0].message


def test_no_plan_is_chosen_where_reliability_may_be_zero():
    spec = study(
        DESIGN,
        "variances { class = 0.2 }",
        PLANNED,
        "power p = cluster_trial(clusters = 40, effect = 0.5, reliability = r)",
        "power c = strongest_plan(p, budget = 9000, choose = clusters, unit_cost = 10)",
    )
    assert "may be 0 under every plan" in refusal(spec)[0].message
