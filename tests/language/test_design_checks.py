"""Randomisation tests, design standards and criteria, through specs, on made-up data."""

from itertools import combinations, groupby, permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.language.cases import ABC, assert_same, estimate, study, table
from tests.running import notes, refusal

NOISE = np.random.default_rng(3).normal(size=(3, 12)).round(2)
STARTS = (4, 6, 9)
STAGGERED = table(
    **{
        case: ("A" * (start - 1) + "B" * (13 - start), noise + (np.arange(1, 13) >= start))
        for case, start, noise in zip("abc", STARTS, NOISE, strict=True)
    }
)
SESSIONS = np.arange(1, 13)


def randomized(scheme, data, design, arguments="", **layout):
    call = f"randomization_test({arguments})"
    return estimate(call, data, f"assignment {scheme}", design=design, **layout)


def assert_exact(scheme, data, design, assignments):
    """Against a plain count over `assignments`, each a treated flag for every row."""
    outcomes = data.y.to_numpy().reshape(data.case.nunique(), -1)

    def statistic(treated):
        flags = np.reshape(treated, outcomes.shape).astype(bool)
        return np.mean([y[t].mean() - y[~t].mean() for y, t in zip(outcomes, flags, strict=True)])

    observed, every = statistic(data.phase == "B"), np.array(list(map(statistic, assignments)))
    for side, extreme in (("two_sided", np.abs), ("greater", np.positive), ("less", np.negative)):
        result = randomized(scheme, data, design, f"alternative = {side}")
        assert result.p_value == pytest.approx(np.mean(extreme(every) >= extreme(observed) - 1e-9))
    assert result.estimate == pytest.approx(observed)
    assert result.row(quantity="assignments").estimate == len(every)
    assert "exact" in result.method


@pytest.mark.parametrize(
    ("scheme", "starts"),
    [
        ("start_points(4..9)", list(product(range(4, 10), repeat=3))),
        ("shuffled_starts()", list(permutations(STARTS))),
        (
            'by case { "c" = start_points([9, 11]); "a" = start_points(3..5); '
            '"b" = start_points(6..8) }',
            list(product(range(3, 6), range(6, 9), (9, 11))),
        ),
    ],
)
def test_start_points(scheme, starts):
    assignments = [[start <= SESSIONS for start in own] for own in starts]
    assert_exact(scheme, STAGGERED, "multiple_baseline", assignments)


def test_phase_changes():
    changes = [c for c in combinations(range(1, 12), 3) if np.diff([0, *c, 12]).min() >= 2]
    assignments = [np.searchsorted(own, SESSIONS) % 2 for own in changes]
    assert_exact("phase_changes(2)", table(a=("AAABBBAAABBB", NOISE[0])), "reversal", assignments)


def test_blocks_and_alternation():
    data = table(a=("ABBAABABBAAB", NOISE[1]))
    assert_exact("blocks(2)", data, "alternating", list(product([(0, 1), (1, 0)], repeat=6)))
    orders = [
        order
        for order in product((0, 1), repeat=12)
        if sum(order) == 6 and all(len(list(run)) <= 2 for _, run in groupby(order))
    ]
    assert_exact("alternation(max_run = 2)", data, "alternating", orders)


def test_each_of_several_treatments_is_tested_against_baseline():
    data = table(a=("ABCBACCABABC", NOISE[2]))
    rows = randomized("blocks(3)", data, "alternating", phases=ABC).select()
    alone = [data[data.phase != other].replace("C", "B") for other in "CB"]
    assert [row.term for row in rows] == ["B", "C"]
    assert_same(rows, [randomized("blocks(2)", own, "alternating").row() for own in alone])


def test_many_assignments_are_sampled_from_the_seed():
    data = table(**{case: ("ABBAABABBAAB", y) for case, y in zip("abc", NOISE, strict=True)})
    first, again, other = (
        randomized("alternation()", data, "alternating", f"draws = 999, seed = {seed}")
        for seed in (1, 1, 2)
    )
    assert first.p_value == again.p_value != other.p_value
    assert first.p_value == pytest.approx(other.p_value, abs=0.07)
    assert "999 draws" in first.method


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([1e-6, -1, 1e6]))
def test_the_p_value_ignores_order_units_and_the_scale_of_time(seed, factor):
    moved = STAGGERED.sample(frac=1, random_state=seed).assign(
        y=lambda t: (t.y + 5) * factor, time=lambda t: 7 * t.time
    )
    found = randomized("start_points(28..63 step 7)", moved, "multiple_baseline")
    assert found.p_value == randomized("start_points(4..9)", STAGGERED, "multiple_baseline").p_value


def test_a_scheme_that_did_not_give_the_data_is_refused():
    spec = study("assignment start_points(4..6)", "check e = randomization_test()")
    (found,) = refusal(spec, s=STAGGERED)
    assert found.code == "impossible-assignment" and 'case "c"' in found.message


def phases(*lengths):
    """Baseline and treatment in turn, with a clear effect and no trend."""
    labels = "".join("AB"[at % 2] * length for at, length in enumerate(lengths))
    return labels, [(2 if label == "A" else 9) + at % 2 for at, label in enumerate(labels)]


def screened(data, design, described="improvement increase", **layout):
    return estimate("design_standards()", data, described, design=design, **layout)


TIERS = {"a": phases(6, 14), "b": phases(9, 11), "c": phases(12, 8)}


@pytest.mark.parametrize(
    ("design", "cases", "rating", "reason"),
    [
        ("reversal", {"a": phases(6, 5, 5, 5)}, 2, "without reservations"),
        ("reversal", {"a": phases(5, 5, 5, 5)}, 1, "has 5 points; the standard is 6"),
        ("reversal", {"a": phases(6, 5, 2, 5)}, 0, "Phase 3 has 2 points"),
        ("reversal", {"a": phases(6, 5, 5)}, 0, "has 3 phases"),
        ("multiple_baseline", TIERS, 2, "without reservations"),
        ("multiple_baseline", TIERS | {"d": phases(18, 2)}, 2, "does not rest on this"),
        ("multiple_baseline", TIERS | {"c": phases(9, 11)}, 0, "different start times"),
        ("multiple_probe", TIERS, 2, "without reservations"),
        ("alternating", {"a": phases(*[1] * 10)}, 2, "without reservations"),
        ("alternating", {"a": phases(*[1] * 8)}, 1, "has 4 points"),
    ],
)
def test_ratings_come_with_their_reasons(design, cases, rating, reason):
    result = screened(table(**cases), design)
    assert result.estimate == rating
    assert reason in notes(result) and "not an official rating" in notes(result)
    assert all(row.notes for row in result.select(quantity="finding"))


def test_a_baseline_trend_counts_only_in_the_direction_of_improvement():
    labels, outcomes = phases(6, 5, 5, 5)
    data = table(a=(labels, [0, 1, 2, 3, 4, 5, *outcomes[6:]]))
    assert screened(data, "reversal").estimate == 1
    assert screened(data, "reversal", "improvement decrease").estimate == 2
    assert screened(data.assign(y=-data.y), "reversal", "improvement decrease").estimate == 1


def test_a_study_takes_its_lowest_rating_and_names_the_better_series():
    cases = table(a=phases(6, 5, 5, 5), b=phases(6, 5))
    data = pd.concat([cases.assign(study="x"), cases[cases.case == "a"].assign(study="y")])
    result = screened(data, "reversal", roles="study = study")
    assert [row.estimate for row in result.select()] == [0, 2]
    assert 'A higher one goes to case "a".' in notes(result.row(study="x"))
    assert result.row(quantity="series_rating", study="x", case="a").estimate == 2


def test_unrestricted_randomisation_lifts_the_limit_on_runs():
    data = table(a=phases(3, 3, 3, 3))
    assert screened(data, "alternating").estimate == 0
    assert (
        screened(data, "alternating", "improvement increase; assignment alternation()").estimate
        == 2
    )


def test_changing_criteria():
    criteria = np.repeat([np.nan, 15, 10, 12], [6, 5, 5, 5])
    outcomes = np.nan_to_num(criteria, nan=20) + np.resize([-1, 0, 1], 21)
    data = table(a=("A" * 6 + "B" * 15, outcomes)).assign(k=criteria)
    layout = {"design": "changing_criterion", "roles": "criterion = k"}
    assert screened(data, described="improvement decrease", **layout).estimate == 2
    assert screened(data[:16], described="improvement decrease", **layout).estimate == 0
    result = estimate("criterion_adherence()", data, "improvement decrease", **layout)
    assert result.estimate == pytest.approx(2 / 3)
    expected = np.corrcoef(criteria[6:], outcomes[6:])[0, 1]
    assert result.row(quantity="criterion_correlation").estimate == pytest.approx(expected)
