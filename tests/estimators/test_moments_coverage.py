"""Simulations of the robust moment estimator."""

from unittest.mock import patch

import numpy as np
import pytest

from sclang.estimators.between_case import moments
from sclang.estimators.between_case.effect_size import corrected_smd
from sclang.estimators.between_case.terms import Term, observed_exposure
from tests.estimators.test_moments import CHANGE, LEVEL, MODELS, TREATMENT, TREND, staggered

SPREAD = {LEVEL: 0.7, TREATMENT: 0.5, TREND: 0.05, CHANGE: 0.05, Term(trend=2): 0.005}


def simulated(panel, chosen, end, errors, replicates, seed=1):
    """Outcomes whose untreated variance at B is 1, and whose effect is 1 at any time."""
    rng = np.random.default_rng(seed)
    terms, cases = chosen.random[0][1], panel.case[-1] + 1
    sessions = len(panel.case) // cases

    def draw(*shape):
        if errors == "skewed":
            return rng.exponential(size=(*shape, replicates)) - 1
        return rng.normal(size=(*shape, replicates))

    lag = np.abs(np.arange(sessions)[:, None] - np.arange(sessions))
    correlation = np.maximum(1 - lag / 4, 0) if errors == "ma3" else 0.3**lag
    within = np.sqrt(1 - SPREAD[LEVEL] ** 2) * np.linalg.cholesky(correlation)
    exposure = observed_exposure(panel, end)
    random = exposure.matrix(terms) * [SPREAD[term] for term in terms]
    outcomes = random.reshape(cases, sessions, -1) @ draw(cases, len(terms))
    outcomes += within @ draw(cases, sessions)
    mean = exposure.treatment + (0.1 * exposure.trend if TREND in chosen.fixed else 0)
    return outcomes.reshape(-1, replicates) + mean[:, None]


def study(name, cases, end, errors, replicates):
    """The fit, and the estimates before negative variances became failures."""
    panel = staggered([5, 8, 11] * (cases // 3), 16)
    outcomes = simulated(panel, MODELS[name], end, errors, replicates)
    with patch.object(moments, "_judged", wraps=moments._judged) as judged:
        fit = moments.moment_ratio(panel, MODELS[name], outcomes, 5, end, "one_way")
    return fit, judged.call_args.args[0]


def coverage(g):
    given = np.isfinite(g.ci_lower)
    return ((g.ci_lower < 1) & (g.ci_upper > 1))[given].mean() if given.sum() > 100 else np.nan


@pytest.mark.parametrize("errors", ["ar1", "skewed", "ma3"])
@pytest.mark.parametrize("name", ["MB2", "MB4", "MB5", "quadratic"])
def test_total_variance_and_numerator_are_unbiased(name, errors):
    _, found = study(name, 6, 9, errors, 10_000)
    for estimates in (found.total_variance, found.numerator):
        error = estimates.std() / np.sqrt(len(estimates))
        assert error < 0.015
        assert abs(estimates.mean() - 1) < 3.5 * error


@pytest.mark.parametrize("name", ["MB2", "MB3", "MB4", "MB5"])
def test_g_is_nearly_unbiased_and_its_interval_covers(name):
    g = corrected_smd(study(name, 12, 9, "ar1", 4000)[0].ratio, "symmetric", 0.95)
    assert np.nanmean(g.value) == pytest.approx(1, abs=0.04)
    assert 0.94 < coverage(g) < 0.99
