"""Terms, plans and bounds, pinned to Raudenbush et al. (2011)."""

import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sclang.estimators.reliability.bounds import ContradictionError
from sclang.estimators.reliability.components import Claim, given_variances
from sclang.estimators.reliability.correlations import (
    correlations,
    given_correlations,
    training_factor,
)
from sclang.estimators.reliability.decision import reliability
from sclang.estimators.reliability.plans import Plan, Sparse
from sclang.estimators.reliability.terms import Design, Facet, ReliabilityError
from tests.shared import needs_shared, reference, settings_of

DESIGN = Design(Facet("class"), (Facet("rater"), Facet("day"), Facet("segment", ("class", "day"))))
DAILY = ["class:day", "rater:day", "class:rater:day"]
MOMENTARY = ["segment", "rater:segment"]
STEADY = [Claim({term: 1}, "==") for term in (*DAILY[1:], "rater:segment")]


def known(design, variances):
    return given_variances(design, [(terms.split(" + "), v) for terms, v in variances.items()])


def confounded(day=0.07, by_rater=0.12, daily=0.14, momentary=0.38):
    sums = {" + ".join(DAILY): daily, " + ".join(MOMENTARY): momentary}
    return known(DESIGN, {"class": 0.11, "rater": 0.29, "day": day, "class:rater": by_rater} | sums)


TABLE_3, TABLE_5 = confounded(0.08, 0.11, 0.13, 0.39), confounded()


def plan(rater, day, segment, **more):
    return Plan({"rater": rater, "day": day, "segment": segment}, **more)


def rows(analysis, count):
    found = [
        (settings_of(row), row)
        for row in reference("reliability")
        if (row["dataset"], row["analysis"]) == ("raudenbush2011", analysis)
    ]
    assert len(found) == count
    return found


def counts(given):
    return [int(given[name]) for name in ("raters", "days", "segments")]


def agrees(estimate, row):
    assert estimate.value[0] == pytest.approx(float(row["value"]), abs=float(row["tolerance"])), row


def test_the_papers_design_has_nine_terms_with_one_name_each():
    assert set(DESIGN.terms) == {"class", "rater", "day", "class:rater", *DAILY, *MOMENTARY}
    assert DESIGN.term("segment:day : rater") == "rater:segment"
    assert DESIGN.term("day:class") == "class:day"


def test_terms_and_plans_need_no_numpy():
    code = "import sys, sclang.estimators.reliability.plans; sys.exit('numpy' in sys.modules)"
    root = Path(__file__).parents[2]
    assert subprocess.run([sys.executable, "-c", code], cwd=root).returncode == 0


@needs_shared
def test_table_4_from_correlations_and_by_training():
    untrained = given_correlations(DESIGN, {"rater": 0.5, "day": 0.75, "segment": 0.75})
    for given_, row in rows("table4", 64):
        rho = {name: float(given_[f"rho_{name[0]}"]) for name in ("rater", "day", "segment")}
        result = reliability(given_correlations(DESIGN, rho), plan(*counts(given_)))
        agrees(result, row)
        assert abs(result.value[0] - float(row["paper_value"])) <= 0.005 + 1e-9
        training = {"rater": training_factor(untrained, rho["rater"])[0]}
        agrees(reliability(untrained, plan(*counts(given_), training=training)), row)


@needs_shared
@pytest.mark.parametrize(
    ("analysis", "count"),
    [("table6", 288), ("table6_fully_crossed", 288), ("table6_exact_thirds", 72)],
)
def test_table_6(analysis, count):
    for given_, row in rows(analysis, count):
        halved, split = divmod(int(given_["scenario"]) - 1, 4)
        first, second, third = ({term: 1} for term in DAILY)
        claims = [
            [second, third],
            [first, third],
            [first | {DAILY[1]: -1}, third],
            [first | {DAILY[1]: -1}, first | {DAILY[2]: -1}],
        ][split] + [{"rater:segment": 1, "segment": -halved}]
        # Table 5 prints each third of .14 as .05.
        parts = confounded(daily=0.15) if split == 3 and "thirds" not in given_ else TABLE_5
        sparse = None if "crossed" in analysis else Sparse("day", "rater", 1)
        planned = plan(*counts(given_), sparse=sparse)
        result = reliability(parts, planned, [Claim(weights, "==") for weights in claims])
        agrees(result, row)
        if analysis == "table6":
            assert abs(result.value[0] - float(row["paper_value"])) <= 0.005 + 1e-9
            impossible = any("cannot be carried out" in caution for caution in result.cautions)
            assert impossible == (int(given_["days"]) > int(given_["raters"]))


@needs_shared
def test_table_3_gives_the_reference_correlations_and_reliabilities():
    found = {f"rho_{name[0]}": rho for name, rho in correlations(TABLE_3, STEADY).items()}
    for _, row in rows("correlations", 3):
        agrees(found[row["quantity"]], row)
    for given_, row in rows("d_study", 3):
        agrees(reliability(TABLE_3, plan(*counts(given_)), STEADY), row)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.tuples(*[st.integers(1, 9)] * 3), st.booleans(), st.sampled_from([1e-9, 1, 1e9]))
def test_bounds_are_the_extremes_over_whole_allocations(sizes, relative, unit):
    raters, days, segments = sizes
    shared = 0 if relative else 1
    base = 0.11 + (0.12 + 0.29 * shared) / raters + 0.07 * shared / days
    daily, momentary = [1, shared / raters, 1 / raters], [1 / segments, 1 / segments / raters]
    ends = [0.11 / (base + (0.14 * d + 0.38 * m) / days) for d, m in product(daily, momentary)]
    sums = zip(TABLE_5.sums, TABLE_5.values[:, 0] * unit, strict=True)
    result = reliability(
        given_variances(DESIGN, [(list(t), v) for t, v in sums]), plan(*sizes), [], relative
    )
    found = [result.bound_lower, result.bound_upper] if result.value is None else [result.value] * 2
    assert np.ravel(found) == pytest.approx([min(ends), max(ends)])
    assert (result.value is not None) == (raters == 1 and not relative)


def test_inequalities_narrow_the_bounds():
    claims = [Claim({"segment": 1, "rater:segment": -1}, ">="), Claim({"class:day": 1}, "<=", 0.04)]
    result = reliability(TABLE_5, plan(4, 1, 6), claims)
    base = 0.11 + 0.41 / 4 + 0.07
    assert result.bound_lower == pytest.approx(0.11 / (base + 0.04 + 0.1 / 4 + 0.38 / 6))
    assert result.bound_upper == pytest.approx(0.11 / (base + 0.14 / 4 + 0.19 / 6 + 0.19 / 24))


def test_a_contradiction_names_only_what_conflicts():
    claims = [*STEADY, Claim({"class:day": 1}, "<=", 0.1, "calm_days")]
    with pytest.raises(ContradictionError, match=r"class:rater:day\) = 0.14") as raised:
        reliability(TABLE_5, plan(4, 1, 6), claims)
    assert raised.value.names == ("var(rater:day) == 0", "var(class:rater:day) == 0", "calm_days")


def test_a_term_left_out_is_unknown_not_zero():
    design = Design(Facet("pupil"), (Facet("item"),))
    result = reliability(known(design, {"pupil": 1, "pupil:item": 2}), Plan({"item": 4}))
    assert (result.bound_lower, result.bound_upper) == pytest.approx((0, 2 / 3))
    assert "variance of item" in next(iter(result.cautions))


def test_nested_plans_and_fixed_facets_follow_the_textbook_rules():
    parts = {"p": 1, "r": 0.2, "t": 0.3, "p:r": 0.4, "p:t": 0.5, "r:t": 0.6, "p:r:t": 0.7}
    design, sizes = Design(Facet("p"), (Facet("r"), Facet("t"))), {"r": 2, "t": 3}

    def error(relative, **within):
        return 1 / reliability(known(design, parts), Plan(sizes, within), [], relative).value - 1

    assert error(False) == pytest.approx(0.6 / 2 + 0.8 / 3 + 1.3 / 6)
    assert error(True) == pytest.approx(0.4 / 2 + 0.5 / 3 + 0.7 / 6)
    assert error(False, r=("t",)) == pytest.approx(0.8 / 3 + 1.9 / 6)
    assert error(True, r=("p",)) == pytest.approx(0.6 / 2 + 0.5 / 3 + 1.3 / 6)
    fixed = Design(Facet("p"), (Facet("r"), Facet("t", fixed=True)))
    del parts["t"]
    assert set(fixed.terms) == set(parts)
    true = 1 + 0.5 / 3
    result = reliability(known(fixed, parts), Plan(sizes))
    assert result.value == pytest.approx(true / (true + 0.6 / 2 + 1.3 / 6))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: confounded(day=-1), "day must be at least 0"),
        (lambda: DESIGN.term("class:teacher"), "teacher is not in the design"),
        (lambda: Design(Facet("p"), (Facet("a", ("b",)), Facet("b", ("a",)))), "within itself"),
        (lambda: reliability(TABLE_5, Plan({"rater": 2})), "how many of day and segment"),
        (lambda: reliability(TABLE_5, plan(0, 1, 1)), "at least 1"),
        (lambda: reliability(TABLE_5, plan(2, 1, 1, sparse=Sparse("day", "rater", 2))), "from 1"),
        (lambda: given_correlations(DESIGN, {"rater": 1.2, "day": 1, "segment": 1}), "at most 1"),
        (lambda: training_factor(TABLE_5, 0.8), "only bounded"),
        (lambda: reliability(known(DESIGN, dict.fromkeys(DESIGN.terms, 0)), plan(1, 1, 1)), "0/0"),
    ],
)
def test_impossible_input_names_the_limit(attempt, message):
    with pytest.raises(ReliabilityError, match=message):
        attempt()
