"""Partial-interval bounds must hold the true effect of any stream that obeys the assumptions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sclang.estimators import case_level as cl
from sclang.estimators.case_level import bounds
from sclang.estimators.estimate import Estimate, negate

PHASES = [cl.summarise(np.array(values)[:, None]) for values in ([0.5, 0.6, 0.4], [0.1, 0.3, 0.2])]
FROM_LIMITS = [cl.incidence_bounds, cl.prevalence_bounds, cl.prevalence_odds_bounds]


def expected_records(duration, interim, interval=10):
    means = 1 - interim * np.exp(-interval / interim) / (duration + interim)
    return [cl.PhaseSummary(mean, 0 * mean, np.full(len(mean), 5)) for mean in means]


def holds(estimate, by_condition):
    truth = np.log(by_condition[1] / by_condition[0])
    return ((estimate.bound_lower <= truth) & (truth <= estimate.bound_upper)).all()


def ends(lower, upper, se):
    lower, upper = np.array(lower, dtype=float), np.array(upper, dtype=float)
    errors = np.full(len(lower), se)
    return Estimate(bound_lower=lower, bound_upper=upper, se_lower=errors, se_upper=2 * errors)


def test_bounds_hold_the_true_effect():
    rng = np.random.default_rng(5)
    duration, interim = rng.uniform(5, 30, (2, 2000)), rng.uniform(40, 400, (2, 2000))
    limits = cl.StreamLimits(10, duration.min(0), duration.max(0), 1 - np.exp(-10 / interim.min(0)))
    records = expected_records(duration, interim)
    assert holds(cl.incidence_bounds(*records, limits), 1 / (duration + interim))
    assert holds(cl.prevalence_bounds(*records, limits), duration / (duration + interim))
    assert holds(cl.prevalence_odds_bounds(*records, limits), duration / interim)
    assert holds(cl.interim_bounds(*expected_records(duration[0], interim)), 1 / interim)


def test_bias_correction_never_leaves_interim_ends_crossed():
    baseline, treatment = np.random.default_rng(6).uniform(size=(2, 3, 500))
    found = cl.interim_bounds(cl.summarise(baseline), cl.summarise(treatment))
    assert (found.bound_lower <= found.bound_upper).all()


@pytest.mark.parametrize("estimator", FROM_LIMITS)
def test_an_assumption_that_bounds_nothing_gives_infinite_limits(estimator):
    found = estimator(*PHASES, cl.StreamLimits(10))
    assert found.bound_lower == found.ci_lower == -np.inf
    assert found.bound_upper == found.ci_upper == np.inf
    assert list(found.cautions) == [bounds.UNBOUNDED]


@pytest.mark.parametrize("estimator", FROM_LIMITS)
@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        (cl.StreamLimits(0, 1, 5, 0.1), bounds.BAD_INTERVAL),
        (cl.StreamLimits(10, -1, 5, 0.1), bounds.BAD_DURATIONS),
        (cl.StreamLimits(10, 60, 10, 0.1), bounds.BAD_DURATIONS),
        (cl.StreamLimits(10, 1, 5, 20), bounds.BAD_SHARE),
    ],
)
def test_assumptions_out_of_range_fail(estimator, limits, reason):
    found = estimator(*PHASES, limits)
    assert list(found.failures) == [reason]
    assert np.isnan(found.bound_lower)


def test_a_full_phase_needs_the_constant_only_where_its_odds_are_infinite():
    phases = cl.summarise(np.ones((3, 1))), PHASES[1]
    assert cl.prevalence_odds_bounds(*phases, cl.StreamLimits(10, 10)).failures
    assert np.isfinite(
        cl.prevalence_odds_bounds(*phases, cl.StreamLimits(10, 10, 60, 0.2)).ci_lower
    )


def test_intersection_keeps_each_ends_own_error_and_fails_when_empty():
    found = cl.intersect([ends([-3, 0], [1, 1], 0.1), ends([-2, 2], [4, 3], 0.3)])
    assert_allclose([found.bound_lower, found.bound_upper], [[-2, np.nan], [1, np.nan]])
    assert_allclose([found.se_lower[0], found.se_upper[0]], [0.3, 0.2])
    assert_allclose(found.ci_lower[0], -2 - 1.959964 * 0.3, atol=1e-6)
    assert found.failures[bounds.EMPTY_INTERSECTION].tolist() == [False, True]


def test_intersection_with_nothing_changes_nothing():
    tight = cl.interim_bounds(*PHASES)
    assert cl.intersect([cl.prevalence_odds_bounds(*PHASES, cl.StreamLimits(10)), tight]) == tight


def test_negation_exchanges_the_ends_of_the_chosen_members():
    found = negate(ends([-3, -3], [1, 1], 0.1), np.array([True, False]))
    assert_allclose([found.bound_lower, found.bound_upper], [[-1, -3], [3, 1]])
    assert_allclose([found.se_lower, found.se_upper], [[0.2, 0.1], [0.1, 0.2]])
