"""Least squares and the delta method against statsmodels and dense oracles. Data are simulated."""

import numpy as np
import pytest
import statsmodels.api as sm

from sclang.estimators.groups.least_squares import least_squares
from sclang.estimators.groups.moments import Moments, like_coefficient
from sclang.estimators.groups.result import GroupError

KINDS = ["classical", "hc0", "hc1", "hc2", "hc3"]


def sample(rows=80):
    rng = np.random.default_rng(3)
    matrix = rng.normal(size=(rows, 3)) + 5
    outcome = matrix @ [1, -1, 0.5] + rng.normal(size=rows) * matrix[:, 0]
    return outcome, dict(zip("abc", matrix.T, strict=True)), sm.add_constant(matrix), rng


@pytest.mark.parametrize("se", KINDS)
def test_weighted_errors_match_statsmodels(se):
    outcome, columns, matrix, rng = sample()
    weights = rng.uniform(0.2, 3, len(outcome))
    kind = "nonrobust" if se == "classical" else se.upper()
    oracle = sm.WLS(outcome, matrix, weights).fit(cov_type=kind, use_t=True)
    fit = least_squares(outcome, columns, se=se, weights=weights)
    assert fit.coefficients == pytest.approx(oracle.params)
    assert fit.covariance == pytest.approx(oracle.cov_params())
    contrast = fit.contrast({"a": 1, "c": -2})
    assert contrast.p_value[0] == pytest.approx(oracle.t_test([0, 1, 0, -2]).pvalue)
    assert fit.f_test(["a", "b"]).value[0] == pytest.approx(oracle.f_test(np.eye(4)[1:3]).fvalue)


@pytest.mark.parametrize(("rows", "count"), [(80, 9), (9000, 4000)])
@pytest.mark.parametrize(("se", "power"), [("hc2", 0.5), ("hc3", 1)])
def test_clustered_errors_match_their_definition(rows, count, se, power):
    outcome, columns, matrix, rng = sample(rows)
    cluster = rng.integers(count, size=rows)
    fit = least_squares(outcome, columns, se=se, cluster=cluster)
    solver = np.linalg.pinv(matrix)
    adjusted = np.empty(rows)
    for label in np.unique(cluster):
        own = np.flatnonzero(cluster == label)
        roots, vectors = np.linalg.eigh(np.eye(len(own)) - matrix[own] @ solver[:, own])
        adjusted[own] = vectors / roots**power @ vectors.T @ solver[1, own]
    found = fit.coefficient("a")
    scores = np.bincount(cluster, adjusted * fit.residuals)
    assert found.se[0] == pytest.approx(np.linalg.norm(scores), rel=1e-9)
    if rows < 100:
        loads = (np.eye(rows) - matrix @ solver) @ (adjusted[:, None] * np.eye(count)[cluster])
        roots = np.linalg.eigvalsh(loads.T @ loads)
        assert found.df[0] == pytest.approx(roots.sum() ** 2 / (roots @ roots))


def test_a_high_polynomial_keeps_its_digits():
    x = np.linspace(1, 2, 200)
    columns = {f"x{power}": x**power for power in range(1, 6)}
    fit = least_squares(1 + sum(columns.values()), columns)
    assert fit.coefficients == pytest.approx(np.ones(6), abs=1e-7)
    assert "exactly" in " ".join(fit.coefficient("x1").cautions)


def test_collinearity_names_only_the_columns_at_fault():
    outcome, columns, _, rng = sample()
    columns |= {"sum": columns["a"] - 1e3 * columns["c"] + 7, "e": rng.normal(size=80)}
    with pytest.raises(GroupError, match="`sum` is collinear with `a` and `c`, so"):
        least_squares(outcome, columns)
    with pytest.raises(GroupError, match="`flat` has the same value"):
        least_squares(outcome, {"a": columns["a"], "flat": np.full(80, 0.1)})


def test_a_row_fitted_exactly_spoils_only_the_contrasts_that_use_it():
    outcome, columns, *_ = sample()
    fit = least_squares(outcome, columns | {"alone": np.arange(80) == 0})
    rest = least_squares(outcome[1:], {name: column[1:] for name, column in columns.items()})
    assert fit.coefficient("a").se == pytest.approx(rest.coefficient("a").se)
    assert np.isnan(fit.coefficient("alone").se[0])


@pytest.mark.parametrize("se", KINDS)
@pytest.mark.parametrize("cluster", [None, np.arange(80) // 5])
def test_the_delta_method_reproduces_a_coefficient(se, cluster):
    outcome, columns, *_ = sample()
    fit = least_squares(outcome, columns, se=se, cluster=cluster)
    moments = Moments(columns | {"y": outcome}, fit.regressors)
    found = like_coefficient(moments, moments.slope("y", "a", ["b", "c"]), fit, "a", 0.95)
    assert found.ci_upper == pytest.approx(fit.coefficient("a").ci_upper)
