"""The design-standards screen, rule by rule, and the changing-criterion figures."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sclang.estimators import design_checks as ds
from sclang.estimators.design_checks import Rule, Verdict, criterion

FAILS, RESERVED, FULL = ds.Rating


def series(order, outcome=None):
    """One letter an occasion, A for baseline. Lower case marks a missing outcome."""
    condition = np.array([ord(letter) - ord("A") for letter in order.upper()], dtype=int)
    if outcome is None:
        outcome = 10 * condition + np.cumsum([letter.isupper() for letter in order]) % 2
    outcome = np.where([letter.isupper() for letter in order], outcome, np.nan)
    return ds.Series(np.arange(1.0, len(order) + 1), condition, outcome)


def spell(letters, lengths):
    return "".join(letter * length for letter, length in zip(letters, lengths, strict=True))


def screen(design, *orders, **options):
    return ds.screen_design(design, [series(order) for order in orders], True, **options)


def finding(screening, rule):
    return next(found for found in screening.findings if found.rule is rule)


def shortfalls(screening):
    short = (Verdict.NOT_MET, Verdict.WITH_RESERVATIONS)
    return {(found.rule, found.series) for found in screening.findings if found.verdict in short}


@pytest.mark.parametrize(
    ("design", "letters", "lengths", "rating"),
    [
        ("reversal", "ABAB", (6, 5, 5, 5), FULL),
        ("reversal", "ABAB", (5, 5, 5, 5), RESERVED),
        ("reversal", "ABAB", (3, 3, 3, 3), RESERVED),
        ("reversal", "ABAB", (6, 5, 2, 5), FAILS),
        ("reversal", "AaBAB", (5, 1, 5, 5, 5), RESERVED),
        ("reversal", "ABA", (9, 9, 9), FAILS),
        ("reversal", "ABAC", (9, 9, 9, 9), FAILS),
        ("reversal", "BABA", (5, 6, 5, 5), FULL),
        ("reversal", "ABABA", (6, 5, 5, 5, 1), FULL),
        ("reversal", "ABABAB", (2, 2, 6, 5, 5, 5), FULL),
        ("changing_criterion", "ABCD", (6, 5, 5, 5), FULL),
        ("changing_criterion", "ABCD", (6, 5, 3, 5), RESERVED),
        ("changing_criterion", "ABC", (6, 5, 5), FAILS),
        ("changing_criterion", "ABCDE", (2, 6, 5, 5, 5), RESERVED),
    ],
)
def test_phase_designs(design, letters, lengths, rating):
    assert screen(design, spell(letters, lengths)).rating is rating


def test_the_handbooks_worked_example():
    outcome = [15, 10, 14, 17, 13, 12, *[2] * 3, 9, 9, 11, 15, 20, *[1] * 3]
    found = ds.screen_design("reversal", [series(spell("ABAB", (6, 3, 5, 3)), outcome)], False)
    assert found.rating is FULL  # the short phases are flat
    assert "0.444" in finding(found, Rule.BASELINE_TREND).reason
    assert "0.617" in finding(found, Rule.REVERSIBILITY).reason
    assert finding(found, Rule.OBSERVER_AGREEMENT).verdict is Verdict.CANNOT_JUDGE


def test_trend_and_reversibility_follow_the_direction_of_improvement():
    rising = series(spell("ABAB", (6, 5, 5, 5)), np.arange(21))
    found = ds.screen_design("reversal", [rising, rising], [True, False])
    assert (found.rating, found.series_ratings) == (RESERVED, (RESERVED, FULL))
    assert shortfalls(found) == {(Rule.BASELINE_TREND, 0), (Rule.REVERSIBILITY, 0)}


@pytest.mark.parametrize(
    ("order", "rating"),
    [
        ("ABBA" * 3, FULL),
        ("AB" * 4, RESERVED),
        ("AB" * 3, FAILS),
        ("AAABBB" * 3, FAILS),
        ("AAAAA" + "BC" * 5, FULL),
        ("ABC" * 5, FULL),
        ("AB" * 5 + "C", FULL),
        ("AA", FAILS),
    ],
)
def test_alternating_designs(order, rating):
    assert screen("alternating", order).rating is rating


def test_unrestricted_random_order_lifts_the_limit_on_runs():
    assert screen("alternating", "AAABBB" * 2, unrestricted_order=True).rating is FULL


@pytest.mark.parametrize(
    ("baselines", "rating"),
    [
        ((6, 8, 10), FULL),
        ((5, 8, 10), RESERVED),
        ((6, 8), FAILS),
        ((6, 8, 8), FAILS),
        ((2, 6, 8, 10), FULL),
    ],
)
def test_multiple_baselines(baselines, rating):
    found = screen("multiple_baseline", *(spell("AB", (length, 5)) for length in baselines))
    assert found.rating is rating
    assert {each.series for each in found.findings if not each.counted} == (
        {0} if len(baselines) == 4 else set()
    )


@pytest.mark.parametrize("third", ["AAAAAAAAaaaaBBBBB", "aaaaaaAAAAAABBBBB"])
def test_tiers_must_be_concurrent(third):
    found = screen("multiple_baseline", spell("AB", (6, 5)), spell("AB", (8, 5)), third)
    assert (found.rating, shortfalls(found)) == (FAILS, {(Rule.CONCURRENCE, 2)})


@pytest.mark.parametrize(
    ("third", "rating", "short"),
    [
        ("AAAaaaAaaAaaAAA", FULL, set()),
        ("aaAaaaAaaAaaAAA", RESERVED, {(Rule.INITIAL_PROBES, None)}),
        ("aaaAaaAaaAaaAAA", FAILS, {(Rule.INITIAL_PROBES, None)}),
        ("AAAaaaAaaAaaAaa", RESERVED, {(Rule.PROBES_BEFORE_START, 2)}),
        ("AAAaaaAaaAaAaaa", FAILS, {(Rule.PROBES_BEFORE_START, 2)}),
        ("AAAaaaaAaAaaAAA", FAILS, {(Rule.PROBES_AT_OTHER_STARTS, 2)}),
    ],
)
def test_multiple_probes(third, rating, short):
    found = screen("multiple_probe", spell("AB", (6, 9)), "AAAaaaAAABBBBB", third + "BBBBB")
    assert (found.rating, shortfalls(found)) == (rating, short)


@pytest.mark.parametrize("design", ["multiple_baseline", "multiple_probe"])
def test_the_rating_is_that_of_the_best_three_tiers(design):
    rng = np.random.default_rng(7)
    seen = set()
    for missing in np.linspace(0, 0.4, 40):
        orders = [
            "".join(
                x.lower() if rng.random() < missing else x for x in spell("AB", (start, 17 - start))
            )
            for start in rng.integers(3, 14, size=5)
        ]
        best = max(screen(design, *three).rating for three in combinations(orders, 3))
        assert screen(design, *orders).rating is best
        seen.add(best)
    assert seen == set(ds.Rating)


@pytest.mark.parametrize(
    "design",
    ["reversal", "multiple_baseline", "multiple_probe", "alternating", "changing_criterion"],
)
@pytest.mark.parametrize("orders", [(), ("",), ("abab",) * 3, ("BBBAAA", "A")])
def test_degenerate_studies_do_not_meet_the_standards(design, orders):
    assert screen(design, *orders).rating is FAILS


def test_figures_for_changing_criteria():
    levels = np.array([np.nan, 0.5, 0.5, 0.3, 0.3])
    outcomes = np.array([[9, 0.6, 0.4, 0.1 + 0.2, 0.1], [9, 0.1, 0.1, 0.1, 0.1]]).T
    assert_allclose(ds.share_meeting_criterion(levels, outcomes, False).value, [0.75, 1])
    assert_allclose(ds.share_meeting_criterion(levels, outcomes, True).value, [0.5, 0])
    found = ds.criterion_correlation(levels, outcomes)
    assert_allclose(found.value, [np.corrcoef(levels[1:], outcomes[1:, 0])[0, 1], np.nan])
    assert list(found.cautions) == [criterion.ONE_DIRECTION]
    assert list(found.failures) == [criterion.CONSTANT_OUTCOME]
    assert criterion.ONE_CRITERION in ds.criterion_correlation(np.ones(5), outcomes).failures
    assert criterion.NO_CRITERION in ds.criterion_correlation(levels * np.nan, outcomes).failures
