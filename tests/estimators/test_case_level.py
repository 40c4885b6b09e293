"""Case-level indices against slow oracles, under changes of units, and on hard inputs."""

import tracemalloc
from fractions import Fraction
from functools import partial
from itertools import combinations
from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

from sclang.estimators import case_level as cl
from sclang.estimators.case_level import all_pairs, answers, differences, summary, truncation
from sclang.estimators.estimate import negate

phase = st.lists(st.integers(0, 6), min_size=2, max_size=9)
COUNTS = cl.Truncation(1)


def column(values):
    return np.array(values, dtype=float).reshape(-1, 1)


def summaries(*phases):
    return [cl.summarise(column(values)) for values in phases]


def from_raw(function, **options):
    return lambda baseline, treatment: function(
        cl.summarise(baseline), cl.summarise(treatment), **options
    )


def numbers(estimate):
    return np.array([x for x in vars(estimate).values() if isinstance(x, np.ndarray)])


def assert_fails(estimate, reason):
    assert list(estimate.failures) == [reason]
    assert np.isnan(numbers(estimate)).all()
    assert not estimate.cautions


OVERLAP = [cl.nap, cl.tau, cl.tau_u, cl.pnd, cl.pem, cl.pand, cl.ird]
UNIT_FREE = [
    *OVERLAP,
    cl.tau_bc,
    partial(cl.tau_bc, variant="kendall"),
    from_raw(cl.within_case_smd),
    from_raw(cl.within_case_smd, sd="pooled"),
]
RATIOS = [
    from_raw(cl.log_response_ratio),
    cl.log_median_ratio,
    from_raw(cl.percent_of_goal, goal=0),
]
EVERY = [*UNIT_FREE, *RATIOS, from_raw(cl.log_odds_ratio, truncation=cl.Truncation(6))]


@given(phase, phase)
def test_nap_matches_the_table_of_all_pairs(baseline, treatment):
    m, n = len(baseline), len(treatment)
    scores = (np.sign(column(treatment).T - column(baseline)) + 1) / 2
    value = scores.mean()
    rows, columns, cells = scores.mean(axis=1).var(), scores.mean(axis=0).var(), scores.var()
    inside = np.clip(value, 1 / (2 * m * n), 1 - 1 / (2 * m * n))
    base = inside * (1 - inside)
    variances = {
        "unbiased": (base + n * rows + m * columns - 2 * cells) / ((m - 1) * (n - 1)),
        "hanley": (base + (n - 1) * rows + (m - 1) * columns) / (m * n),
    }
    for method, variance in variances.items():
        found = cl.nap(column(baseline), column(treatment), se=method)
        assert_allclose([found.value[0], found.se[0] ** 2], [value, variance], atol=1e-12)
        assert found.se > 0


@pytest.mark.parametrize(("m", "n"), [(2, 2), (3, 7), (2, 60), (40, 40)])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_score_limits_solve_newcombes_equation(m, n, confidence):
    rng = np.random.default_rng(1)
    treatment = rng.normal(size=(n, 12)) + np.linspace(-2, 9, 12)
    found = cl.nap(rng.normal(size=(m, 12)), treatment, confidence=confidence)
    z, extra = stats.norm.ppf((1 + confidence) / 2), (m + n) / 2 - 1

    def equation(x, value):
        factor = 1 + extra * (1 - x) / (2 - x) + extra * x / (1 + x)
        return (value - x) ** 2 - z**2 * x * (1 - x) * factor / (m * n)

    for value, lower, upper in zip(found.value, found.ci_lower, found.ci_upper, strict=True):
        inner = np.clip(value, 1e-9, 1 - 1e-9)
        expected = [
            optimize.brentq(equation, end, inner, (value,)) if value != end else end
            for end in (0, 1)
        ]
        assert_allclose([lower, upper], expected, atol=1e-8)


@given(phase, phase)
def test_pand_matches_a_search_over_what_to_keep(baseline, treatment):
    low, high = sorted(baseline), sorted(treatment, reverse=True)
    kept = max(
        i + j
        for i in range(len(low) + 1)
        for j in range(len(high) + 1)
        if i == 0 or j == 0 or low[i - 1] < high[j - 1]
    )
    assert cl.pand(column(baseline), column(treatment)).value == kept / (len(low) + len(high))


@pytest.mark.parametrize("length", [5, 25, 131])
def test_tau_u_matches_sums_of_signs(length):
    baseline, treatment = np.random.default_rng(2).integers(8, size=(2, length, 3)).astype(float)
    between = np.sign(treatment[:, None] - baseline).sum(axis=(0, 1))
    within = sum(np.sign(later - earlier) for earlier, later in combinations(baseline, 2))
    assert_allclose(cl.tau_u(baseline, treatment).value, (between - within) / length**2)


@given(phase, phase)
def test_tau_bc_matches_exact_arithmetic(baseline, treatment):
    slope = median(
        Fraction(b - a, j - i) for (i, a), (j, b) in combinations(enumerate(baseline), 2)
    )
    residuals = [float(y - slope * i) for i, y in enumerate(baseline + treatment)]
    phases = column(baseline) / 10, column(treatment) / 10
    before, after = np.split(column(residuals), [len(baseline)])
    assert_allclose(cl.tau_bc(*phases).value, np.sign(after.T - before).mean(), atol=1e-12)
    expected = stats.kendalltau(residuals, [0] * len(baseline) + [1] * len(treatment)).statistic
    assert_allclose(
        cl.tau_bc(*phases, variant="kendall").value, np.nan_to_num(expected), atol=1e-12
    )


@pytest.mark.parametrize(("scale", "shift"), [(0.1, 0), (1e-6, 0), (1e6, 0), (0.1, 1e6)])
def test_a_continued_trend_has_no_tau_bc_in_any_units(scale, shift):
    line = column(range(1, 11)) * scale + shift
    assert cl.tau_bc(line[:5], line[5:]).value == 0


@given(phase, phase, st.sampled_from([(1e6, 0), (1e-6, 0), (1, 1e6), (0.1, 1e6)]))
def test_units_do_not_matter(baseline, treatment, units):
    scale, shift = units
    phases = column(baseline), column(treatment)
    for index in UNIT_FREE if shift else UNIT_FREE + RATIOS:
        plain, moved = index(*phases), index(*(values * scale + shift for values in phases))
        assert_allclose(numbers(moved), numbers(plain), rtol=1e-7, atol=1e-7)
        assert list(moved.failures) == list(plain.failures)


@pytest.mark.parametrize("index", EVERY)
@pytest.mark.parametrize("lengths", [(1, 1), (2, 1), (1, 3), (3, 4)])
def test_members_are_independent_and_every_gap_has_a_reason(index, lengths):
    rng = np.random.default_rng(3)
    baseline, treatment = (rng.integers(3, size=(length, 30)) / 2 for length in lengths)
    baseline[0, 0], treatment[0, 1] = np.nan, np.inf
    together = index(baseline, treatment)
    for member in range(30):
        alone = index(baseline[:, [member]], treatment[:, [member]])
        assert_allclose(numbers(together)[:, member], numbers(alone)[:, 0], atol=1e-12)
        assert bool(alone.failures) == np.isnan(alone.value[0])
        assert np.isfinite(numbers(alone)).all() or alone.failures or alone.cautions
        assert not np.isinf(numbers(alone)).any()
        assert alone.se is None or alone.se != 0
    assert np.isnan(together.value[:2]).all()


@pytest.mark.parametrize("index", EVERY)
def test_a_missing_phase_fails(index):
    assert_fails(index(column([]), column([0.1, 0.2])), summary.NO_PHASE)


@pytest.mark.parametrize("index", OVERLAP)
def test_one_point_per_phase_gives_an_overlap_estimate_alone(index):
    found = index(column([1]), column([2]))
    assert found.value == 1
    assert answers.SINGLE_POINT in found.cautions
    assert np.isnan(numbers(found)[1:]).all()


@pytest.mark.parametrize("index", OVERLAP)
def test_complete_non_overlap_is_noted_and_keeps_an_interval(index):
    found = index(column([2, 2, 2]), column(range(5, 12)))
    assert found.value == 1
    assert all_pairs.NO_OVERLAP in found.cautions
    assert found.ci_lower is None or found.ci_lower < found.ci_upper == 1


def test_ties_survive_arithmetic():
    assert cl.nap(column([0.3, 0.3]), column([0.1 + 0.2] * 2)).value == 0.5
    assert cl.pem(column([0.1, 0.7]), column([0.4])).value == 0.5


def test_zero_variance_is_judged_against_the_scale():
    constant, varying = summaries([0.3, 0.1 + 0.2, 0.3], [1, 2, 4])
    assert_fails(cl.within_case_smd(constant, varying), differences.ZERO_VARIANCE["baseline"])
    assert (
        differences.ONE_PHASE_CONSTANT
        in cl.within_case_smd(constant, varying, sd="pooled").cautions
    )
    assert_fails(
        cl.within_case_smd(constant, constant, sd="pooled"), differences.ZERO_VARIANCE["pooled"]
    )


def test_one_degree_of_freedom_allows_only_the_uncorrected_smd():
    phases = summaries([1, 3], [5, 6, 7])
    assert_fails(cl.within_case_smd(*phases), differences.ONE_DEGREE_OF_FREEDOM)
    assert_allclose(cl.within_case_smd(*phases, bias_correct=False).value, 4 / 2**0.5)


def test_reported_summaries_give_the_published_ratio():
    """Riley in Pustejovsky (2013), example 1, beside a summary with an impossible variance."""
    baseline = cl.PhaseSummary(np.array([76.0, 76]), np.array([795.0, -1]), np.array([21, 21]))
    treatment = cl.PhaseSummary(np.array([104.0, 104]), np.array([547.0, 547]), np.array([12, 12]))
    found = cl.log_response_ratio(baseline, treatment, COUNTS)
    assert_allclose([found.value[0], found.se[0]], [0.31, 0.10], atol=0.005)
    by_hand = np.log(104 / 76) + 547 / (2 * 12 * 104**2) - 795 / (2 * 21 * 76**2)
    assert_allclose(cl.percent_change(found).value[0], 100 * np.expm1(by_hand))
    assert found.failures[summary.IMPOSSIBLE_SUMMARY].tolist() == [False, True]


@pytest.mark.parametrize("rule", ["floor", "replace"])
def test_a_zero_phase_is_moved_by_each_series_own_constant(rule):
    rules = cl.Truncation(np.array([10, 600, np.inf]), rule)
    baseline, treatment = np.zeros((5, 3)), np.tile(column([0.2, 0.3, 0.4]), 3)
    found = from_raw(cl.log_response_ratio, truncation=rules, bias_correct=False)(
        baseline, treatment
    )
    assert_allclose(rules.constant(5), [1 / 100, 1 / 6000, 0])
    assert_allclose(found.value, np.log([30, 1800, np.nan]))
    assert found.cautions[cl.TRUNCATED["baseline"]].tolist() == [True, True, False]
    assert found.failures[truncation.UNKNOWN_CONSTANT].tolist() == [False, False, True]


@pytest.mark.parametrize("top", [1, 1.0066])
def test_a_full_phase_mirrors_a_zero_phase(top):
    full = cl.log_odds_ratio(*summaries([0.2, 0.4], [top] * 3), cl.Truncation(20))
    empty = cl.log_odds_ratio(*summaries([0.8, 0.6], [1 - top] * 3), cl.Truncation(20))
    assert_allclose(numbers(negate(full)), numbers(empty))
    assert list(full.cautions) == list(empty.cautions) == [cl.TRUNCATED["treatment"]]


@pytest.mark.parametrize(
    ("estimator", "baseline", "treatment", "reason"),
    [
        (cl.log_response_ratio, [-1, -2], [1, 2], truncation.NEGATIVE_MEAN),
        (cl.log_response_ratio, [-1, -2], [-3, -4], truncation.NEGATIVE_MEAN),
        (cl.log_response_ratio, [0.01, 0.03], [1, 2], truncation.FRACTIONAL_COUNTS),
        (cl.log_response_ratio, [0, 0], [0, 0, 0], truncation.BOTH_AT_LIMIT),
        (cl.log_odds_ratio, [1, 1], [1, 1, 1], truncation.BOTH_AT_LIMIT),
        (cl.log_odds_ratio, [20, 30], [0.1, 0.2], truncation.ABOVE_ONE),
    ],
)
def test_ratios_refuse_what_they_cannot_measure(estimator, baseline, treatment, reason):
    assert_fails(estimator(*summaries(baseline, treatment), COUNTS), reason)


def test_truncation_that_reverses_the_means_is_noted():
    found = cl.log_response_ratio(*summaries([0] * 3, [1] + [0] * 9), COUNTS)
    assert found.value < 0
    assert truncation.ORDER_CHANGED in found.cautions


def test_constant_phases_never_claim_certainty():
    phases = summaries([4, 4, 4], [2, 2, 2])
    assert truncation.VARIANCE_RAISED in cl.log_response_ratio(*phases, COUNTS).cautions
    found = cl.log_response_ratio(*phases)
    assert_allclose([found.value, found.se], [[np.log(0.5)], [np.nan]])
    assert answers.NO_VARIATION in found.cautions


def test_a_goal_at_or_near_the_baseline_is_flagged():
    phases = summaries([1, 2, 3], [5, 6])
    assert_fails(cl.percent_of_goal(*phases, 2), differences.GOAL_AT_BASELINE)
    assert differences.GOAL_NEAR_BASELINE in cl.percent_of_goal(*phases, 2.5).cautions


@pytest.mark.parametrize("index", [cl.nap, cl.tau_u, cl.pand])
def test_long_series_need_memory_in_proportion(index):
    baseline, treatment = np.random.default_rng(4).normal(size=(2, 4000, 5))
    tracemalloc.start()
    index(baseline, treatment)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * baseline.nbytes
