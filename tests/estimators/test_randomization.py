"""Randomisation tests against brute force, and their size by simulation."""

from collections import Counter
from fractions import Fraction
from itertools import groupby, permutations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from sclang.estimators import design_checks as ds
from sclang.estimators.design_checks import randomization, schemes
from sclang.estimators.panel import Panel


def make_panel(*orders, missing=(), one_case=False):
    series = np.repeat(np.arange(len(orders)), [len(order) for order in orders])
    time = np.concatenate([np.arange(1.0, len(order) + 1) for order in orders])
    observed = ~np.isin(np.arange(len(series)), missing)
    treated = np.array(list("".join(orders))) == "B"
    return Panel(0 * series, 0 * series if one_case else series, series, time, treated, observed)


def run(panel, outcomes, scheme, **options):
    return ds.randomization_test(panel, outcomes, scheme, np.random.default_rng(1), **options)


def orders(length, rule):
    return [order for order in map("".join, product("AB", repeat=length)) if rule(order)]


def runs(order):
    return [len(list(group)) for _, group in groupby(order)]


def started(start, length=7):
    return "A" * (start - 1) + "B" * (length - start + 1)


def phased(length, first, phases, shortest):
    return orders(
        length, lambda x: x[0] == first and len(runs(x)) == phases and min(runs(x)) >= shortest
    )


def alternated(length, treated, longest):
    return orders(length, lambda x: x.count("B") == treated and max(runs(x)) <= longest)


def blocked(length, size):
    blocks = alternated(size, size // 2, size)
    return ["".join(x)[:length] for x in product(blocks, repeat=-(-length // size))]


DESIGNS = {
    "starts": (
        ds.StartPoints([[2, 3, 4, 5], [4, 5, 7], [1, 3, 6]]),
        list(product(*(map(started, starts) for starts in ([3, 2, 4, 5], [4, 5, 7], [6, 3, 1])))),
    ),
    "permuted": (ds.PermutedStarts(), sorted(set(permutations(map(started, [2, 4, 4, 5, 6]))))),
    "reversal": (ds.PhaseChanges(2), list(product(phased(11, "A", 4, 2), phased(7, "B", 3, 2)))),
    "pairs": (ds.Blocks(2), list(product(blocked(8, 2), blocked(4, 2)))),
    "cut block": (ds.Blocks(4), list(product(blocked(10, 4)))),
    "free": (ds.Alternation(), list(product(alternated(9, 4, 9)))),
    "limited": (ds.Alternation(2), list(product(alternated(10, 5, 2), alternated(5, 3, 2)))),
    "unequal": (ds.Alternation(3), list(product(alternated(11, 4, 3)))),
}


def exact_statistic(assignment, panel, values):
    treated = np.array(list("".join(assignment)))[panel.observed] == "B"
    differences = []
    for series in range(len(assignment)):
        own = panel.series[panel.observed] == series
        sides = values[own & treated], values[own & ~treated]
        if all(map(len, sides)):
            treatment, baseline = (Fraction(int(side.sum()), len(side)) for side in sides)
            differences.append(treatment - baseline)
    return sum(differences) / max(len(differences), 1)


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize("missing", [(), (0, 5)])
def test_exact_p_values_match_brute_force_in_any_units(name, missing, monkeypatch):
    monkeypatch.setattr(randomization, "_CELLS_AT_ONCE", 500)
    scheme, permitted = DESIGNS[name]
    panel = make_panel(*permitted[0], missing=missing)
    values = np.random.default_rng(2).integers(4, size=panel.observed.sum())
    outcomes = np.column_stack([values / 10, values * 1e-6, values * 1e6, values / 10 + 1e6])
    statistics = np.array([exact_statistic(each, panel, values) for each in permitted])
    sides = {"greater": statistics, "less": -statistics, "two_sided": abs(statistics)}
    for alternative, extremity in sides.items():
        found = run(panel, outcomes, scheme, alternative=alternative)
        assert (found.assignments, found.draws) == (len(permitted), None)
        assert_allclose(found.estimate.value[0], float(statistics[0]) / 10, atol=1e-12)
        assert_allclose(found.estimate.p_value, np.mean(extremity >= extremity[0]))
        assert_allclose(found.smallest_p, np.mean(extremity == extremity.max()))


@pytest.mark.parametrize("name", DESIGNS)
def test_draws_are_uniform_over_the_permitted_assignments(name):
    scheme, permitted = DESIGNS[name]
    units = [
        schemes.Unit(index, np.arange(1.0, len(order) + 1), np.array(list(order)) == "B")
        for index, order in enumerate(permitted[0])
    ]
    drawn = scheme.assignments(units).draw(np.random.default_rng(3), 30 * len(permitted))
    seen = Counter(map("".join, np.where(drawn, "B", "A").tolist()))
    expected = Counter(map("".join, permitted))
    assert set(seen) == set(expected)
    fit = stats.chisquare([seen[key] for key in expected], [30 * n for n in expected.values()])
    assert fit.pvalue > 0.001


@pytest.mark.parametrize("name", ["permuted", "reversal", "limited"])
@pytest.mark.parametrize("exact_limit", [ds.EXACT_LIMIT, 0])
def test_size_is_kept_under_trend_and_serial_dependence(name, exact_limit, monkeypatch):
    monkeypatch.setattr(randomization, "EXACT_LIMIT", exact_limit)
    scheme, permitted = DESIGNS[name]
    rng = np.random.default_rng(4)
    p_values = []
    for assignment in permitted:
        panel = make_panel(*assignment)
        walks = rng.normal(0.3, size=(len(panel.time), 100)).cumsum(axis=0)
        test = ds.randomization_test(panel, walks, scheme, rng, draws=99)
        p_values.append(test.estimate.p_value)
    assert 0.035 < np.mean(np.array(p_values) <= 0.05) < 0.06


def test_a_large_scheme_is_sampled_and_the_batch_does_not_alter_the_draws():
    panel = make_panel("ABBA" * 40)
    outcomes = np.random.default_rng(5).normal(size=(160, 5000))
    outcomes[:, 0] += 10 * panel.treated
    found = run(panel, outcomes, ds.Alternation(2), draws=499)
    assert found.assignments > 10**30
    assert found.draws == 499
    assert found.estimate.p_value[0] == found.smallest_p[0] == 1 / 500
    alone = run(panel, outcomes[:, [1]], ds.Alternation(2), draws=499)
    assert alone.estimate.p_value == found.estimate.p_value[1]


def test_series_of_one_case_share_its_assignment():
    panel = make_panel("AABBB", "AABBB", one_case=True)
    outcomes = 1.0 * panel.treated[:, None]
    together = run(panel, outcomes, ds.StartPoints([[2, 3, 4]]))
    apart = run(panel, outcomes, ds.StartPoints([[2, 3, 4]] * 2), level="series")
    assert (together.estimate.p_value, apart.estimate.p_value) == (1 / 3, 1 / 9)
    assert randomization.CANNOT_REJECT in together.estimate.cautions
    with pytest.raises(ds.ImpossibleAssignmentError, match="same case"):
        run(make_panel("AABBB", "AAABB", one_case=True), outcomes, ds.StartPoints([[3, 4]]))


@pytest.mark.parametrize(
    ("second", "scheme", "words"),
    [
        ("AAAB", ds.StartPoints([[3], [2, 3]]), "permissible start"),
        ("ABAB", ds.StartPoints([[3], [2]]), "Baseline follows treatment"),
        ("AABB", ds.StartPoints([[3]]), "is 1, but 2 are needed"),
        ("AABB", ds.PermutedStarts([3, 4]), "declared start points"),
        ("AAAB", ds.PhaseChanges(2), "Phase 2 has a length of 1"),
        ("ABBB", ds.Blocks(4), "Block 1 has 1 baseline and 3 treatment"),
        ("ABBB", ds.Alternation(2), "3 times in a row"),
    ],
)
def test_an_assignment_outside_the_scheme_names_the_series(second, scheme, words):
    with pytest.raises(ds.ImpossibleAssignmentError, match=words) as caught:
        run(make_panel("AABB", second), np.zeros((8, 1)), scheme)
    assert caught.value.series == 1


@pytest.mark.parametrize("scheme", [ds.Alternation(), ds.PhaseChanges(1), ds.PermutedStarts()])
def test_a_study_with_one_condition_fails(scheme):
    found = run(make_panel("AAA"), np.ones((3, 1)), scheme)
    assert list(found.estimate.failures) == [randomization.NO_CONTRAST]


def test_constant_outcomes_give_one_and_bad_ones_fail_alone():
    outcomes = np.full((6, 2), 0.1)
    outcomes[2, 1] = np.nan
    assert_allclose(run(make_panel("ABABAB"), outcomes, ds.Blocks()).estimate.p_value, [1, np.nan])
