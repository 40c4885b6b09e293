from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from sclang.estimators.synthesis import (
    Analysis,
    Effects,
    TooManyRefitsError,
    influence,
    leave_one_out,
    leave_one_out_bounds,
    notes,
    pool,
    pool_bounds,
    reml,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

METHODS = ["fixed", "dersimonian_laird", "reml"]
ERRORS = [None, "model", "knapp_hartung", "cr2"]
SIZES = [1, 4, 2, 7, 3, 1, 5, 2, 3]


def simulated(sizes=SIZES, seed=0, batch=1, moderators=0, spread=1.0):
    rng = np.random.default_rng(seed)
    study = np.repeat(np.arange(len(sizes)), sizes)
    variances = 0.1 * np.exp(spread * rng.normal(size=(len(study), batch)))
    estimates = 0.6 * rng.normal(size=(len(sizes), batch))[study]
    estimates += np.sqrt(variances + 0.2) * rng.normal(size=variances.shape)
    columns = rng.normal(size=(len(study), moderators)) if moderators else None
    return Effects(estimates, variances, study, columns)


def listed(estimates, variances, study, **others):
    columns = (np.array(values, float)[:, None] for values in (estimates, variances))
    return Effects(*columns, np.array(study, int), **others)


def rows_of(effects, rows):
    return Effects(*(None if part is None else part[rows] for part in vars(effects).values()))


def summary(pooled):
    parts = [(e.value, e.se, e.df, e.p_value) for e in (pooled.average, *pooled.coefficients)]
    spread = pooled.heterogeneity
    return np.vstack([*parts, spread.total_variance, spread.i_squared, spread.q.statistic])


class Dense:
    """The textbook formulas, with every matrix written out."""

    def __init__(self, effects, study_variance, case_variance):
        self.y, self.study = effects.estimates[:, 0], effects.study
        others = [] if effects.moderators is None else [effects.moderators]
        self.x = np.column_stack([np.ones(len(self.y)), *others])
        self.v = np.diag(effects.variances[:, 0] + case_variance)
        self.v += study_variance * (self.study[:, None] == self.study)
        self.w = np.linalg.inv(self.v)
        self.c = np.linalg.inv(self.x.T @ self.w @ self.x)
        self.beta = self.c @ self.x.T @ self.w @ self.y
        self.residual = np.eye(len(self.y)) - self.x @ self.c @ self.x.T @ self.w
        self.squares = self.y @ self.w @ self.residual @ self.y

    @classmethod
    def at(cls, effects, pooled):
        spread = pooled.heterogeneity
        return cls(effects, *np.nan_to_num([spread.study_variance[0], spread.case_variance[0]]))

    def deviance(self):
        return np.linalg.slogdet(self.v)[1] - np.linalg.slogdet(self.c)[1] + self.squares

    def cr2(self, chosen):
        """The covariance of the chosen coefficients, and its Wishart df."""
        weights = []
        for rows in np.unique(self.study)[:, None] == self.study:
            block, x = self.v[np.ix_(rows, rows)], self.x[rows]
            root = np.linalg.cholesky(block).T
            values, vectors = np.linalg.eigh(root @ (block - x @ self.c @ x.T) @ root.T)
            kept = vectors[:, values > 1e-12] / values[values > 1e-12] ** 0.25
            adjusted = root.T @ kept @ kept.T @ root @ np.linalg.solve(block, x)
            weights.append(self.residual[rows].T @ adjusted @ self.c[:, chosen])
        scores = self.y @ np.array(weights)
        unit = np.array(weights) @ np.linalg.cholesky(np.linalg.inv(self.c[np.ix_(chosen, chosen)]))
        pairs = np.einsum("ins,jnt->ijst", unit, self.v @ unit)
        total = np.einsum("ijst,ijts", pairs, pairs) + np.einsum("ijss,ijtt", pairs, pairs)
        return scores.T @ scores, len(chosen) * (len(chosen) + 1) / total


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sizes", [SIZES, [1] * 12, [300, 2, 40, 9, 1, 120]])
def test_cr2_matches_dense_matrices(sizes, method):
    effects = simulated(sizes, moderators=2, spread=1.5)
    pooled = pool(effects, Analysis(method, "cr2"))
    dense = Dense.at(effects, pooled)
    for index, found in enumerate(pooled.coefficients):
        variance, df = dense.cr2([index])
        expected = [dense.beta[index], variance[0, 0], df]
        np.testing.assert_allclose(np.ravel([found.value, found.se**2, found.df]), expected, 1e-8)
    covariance, df = dense.cr2([1, 2])
    ratio = dense.beta[1:] @ np.linalg.solve(covariance, dense.beta[1:]) * (df - 1) / (2 * df)
    assert pooled.moderator_test.statistic == pytest.approx(ratio)
    assert pooled.moderator_test.p_value == pytest.approx(stats.f.sf(ratio, 2, df - 1))


def test_cr2_survives_a_coefficient_that_belongs_to_one_study():
    effects = simulated(moderators=1)
    effects = replace(effects, moderators=np.c_[effects.moderators, effects.study == 3])
    pooled = pool(effects, Analysis())
    for index in (0, 1):
        variance, df = Dense.at(effects, pooled).cr2([index])
        assert pooled.coefficients[index].se ** 2 == pytest.approx(variance[0], rel=1e-8)
        assert pooled.coefficients[index].df == pytest.approx(df, rel=1e-8)
    assert np.isnan([pooled.coefficients[2].se, pooled.moderator_test.p_value]).all()
    assert notes.RESTS_ON_ONE_STUDY in pooled.coefficients[2].cautions
    assert notes.RESTS_ON_ONE_STUDY in pooled.moderator_test.cautions


@pytest.mark.parametrize("errors", ["model", "knapp_hartung"])
def test_meta_regression_by_moments_matches_dense_matrices(errors):
    effects = simulated([1] * 12, moderators=2)
    pooled, common = pool(effects, Analysis("dersimonian_laird", errors)), Dense(effects, 0, 0)
    tau2 = (common.squares - 9) / (common.w @ common.residual).trace()
    dense, spread = Dense(effects, tau2, 0), pooled.heterogeneity
    covariance = dense.c * (1 if errors == "model" else dense.squares / 9)
    wald = dense.beta[1:] @ np.linalg.solve(covariance[1:, 1:], dense.beta[1:])
    p_value = stats.chi2.sf(wald, 2) if errors == "model" else stats.f.sf(wald / 2, 2, 9)
    assert spread.study_variance == pytest.approx(tau2)
    assert spread.i_squared == pytest.approx(1 - 9 / common.squares)
    assert spread.q_between.statistic == pytest.approx(spread.q.statistic - common.squares)
    assert [each.se[0] ** 2 for each in pooled.coefficients] == pytest.approx(covariance.diagonal())
    assert pooled.moderator_test.p_value == pytest.approx(p_value)
    assert pooled.average.value == pytest.approx((dense.x @ dense.beta).mean())


@pytest.mark.parametrize("seed", range(12))
def test_no_start_finds_a_higher_restricted_likelihood(seed):
    effects = simulated([1, 3, 2, 2], seed, moderators=seed % 2, spread=2.5)
    found = Dense.at(effects, pool(effects, Analysis())).deviance()
    for start in [(0.01, 0.01), (3, 0.01), (0.01, 3), (3, 3)]:
        rival = optimize.minimize(lambda roots: Dense(effects, *roots**2).deviance(), start)
        assert found <= rival.fun + 1e-9


@pytest.mark.parametrize(("outlier", "at_zero"), [(3.5, True), (6, False)])
def test_the_higher_of_two_peaks_is_found(outlier, at_zero):
    effects = listed([0, 0, 0, outlier], [0.01, 0.01, 0.01, 1], range(4))
    grid = np.linspace(0, 12, 601)
    profile = np.array([Dense(effects, tau2, 0).deviance() for tau2 in grid])
    assert profile[0] < profile[1] and (np.diff(profile) < 0).any()
    pooled = pool(effects, Analysis())
    assert pooled.heterogeneity.total_variance == pytest.approx(grid[profile.argmin()], abs=0.02)
    assert (notes.ZERO_STUDY_VARIANCE in pooled.average.cautions) == at_zero


def test_an_unconfirmed_maximum_is_a_failure(monkeypatch):
    monkeypatch.setattr(reml, "_MOST_STEPS", 1)
    average = pool(simulated(), Analysis()).average
    assert list(average.failures) == [notes.UNCONFIRMED]
    assert np.isnan(average.value)


@pytest.mark.parametrize(
    ("sizes", "method", "errors", "df"),
    [
        ([6], "fixed", None, np.inf),
        ([6], "reml", None, 5),
        ([1] * 6, "reml", None, 5),
        ([1] * 6, "reml", "model", np.inf),
        ([1] * 6, "reml", "cr2_or_model", np.inf),
        ([1] * 6, "reml", "knapp_hartung", 5),
        (SIZES, "fixed", "model", np.inf),
        (SIZES, "dersimonian_laird", "model", 8),
        (SIZES, "reml", "model", 8),
        (SIZES, "reml", "knapp_hartung", 8),
    ],
)
def test_the_distribution_behind_each_interval(sizes, method, errors, df):
    average = pool(simulated(sizes), Analysis(method, errors, 0.9)).average
    assert average.ci_upper - average.value == pytest.approx(stats.t.ppf(0.95, df) * average.se)
    assert average.p_value == pytest.approx(2 * stats.t.sf(abs(average.value / average.se), df))
    assert np.isnan(average.df) if df == np.inf else average.df == df


def test_prediction_interval():
    pooled = pool(simulated(), Analysis(errors="model"))
    spread = np.sqrt(pooled.average.se**2 + pooled.heterogeneity.total_variance)
    expected = pooled.average.value + stats.t.ppf(0.975, len(SIZES) - 2) * spread
    assert pooled.prediction.ci_upper == pytest.approx(expected)
    assert notes.NO_PREDICTION in pool(simulated([3, 3]), Analysis()).prediction.cautions


def test_robust_intervals_cover():
    average = pool(simulated(batch=2000), Analysis()).average
    assert not average.failures
    assert ((average.ci_lower < 0) & (average.ci_upper > 0)).mean() == pytest.approx(
        0.95, abs=0.015
    )


@given(
    st.integers(0, 999),
    st.sampled_from(METHODS),
    st.sampled_from(ERRORS),
    st.sampled_from([1e-6, 1, 1e6]),
)
def test_order_labels_and_units_do_not_matter(seed, method, errors, scale):
    effects, analysis = simulated(seed=seed, moderators=1), Analysis(method, errors)
    shuffled = rows_of(effects, np.random.default_rng(seed).permutation(sum(SIZES)))
    moved = Effects(
        (shuffled.estimates + 1e4) * scale,
        shuffled.variances * scale**2,
        100 - 7 * shuffled.study,
        shuffled.moderators * scale + 2000 * scale,
    )
    before, after = pool(effects, analysis), pool(moved, analysis)
    assert after.average.value / scale - 1e4 == pytest.approx(before.average.value, abs=1e-7)
    assert after.average.se / scale == pytest.approx(before.average.se)
    assert after.coefficients[1].p_value == pytest.approx(before.coefficients[1].p_value)
    assert after.heterogeneity.i_squared == pytest.approx(before.heterogeneity.i_squared)


@given(st.integers(0, 999), st.sampled_from(METHODS), st.sampled_from(ERRORS))
def test_a_member_with_missing_effects_is_analysed_as_if_alone(seed, method, errors):
    effects, analysis = simulated(seed=seed, batch=5, moderators=1), Analysis(method, errors)
    kept = np.random.default_rng(seed).random(effects.estimates.shape) < [1, 0.7, 0.2, 0, 0]
    kept[:, 3] = effects.study == 3
    together = pool(replace(effects, estimates=np.where(kept, effects.estimates, np.nan)), analysis)
    for member, rows in enumerate(kept.T):
        part = rows_of(effects, rows)
        part = replace(
            part, estimates=part.estimates[:, [member]], variances=part.variances[:, [member]]
        )
        alone = summary(pool(part, analysis))[:, 0]
        np.testing.assert_allclose(summary(together)[:, member], alone, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("at_once", [60, 50_000])
def test_leaving_a_study_out_is_refitting_without_it(at_once, monkeypatch):
    monkeypatch.setattr(influence, "_WORK_AT_ONCE", at_once)
    effects = simulated(batch=2, moderators=1)
    for label, found in zip(range(len(SIZES)), leave_one_out(effects, Analysis()), strict=True):
        expected = pool(rows_of(effects, effects.study != label), Analysis())
        np.testing.assert_allclose(summary(found), summary(expected), rtol=1e-6)
        assert set(found.average.cautions) == set(expected.average.cautions)


def test_leaving_out_has_a_limit():
    with pytest.raises(TooManyRefitsError, match="1,500 studies"):
        leave_one_out(simulated([1] * 1500), Analysis())


FOUR = [0.1, 0.9, 0.4, 1.5], [0.1, 0.2, 0.1, 0.3]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("effects", "reason"),
    [
        (listed([], [], []), notes.NO_EFFECTS),
        (listed([np.nan, 1], [1, np.nan], [0, 1]), notes.NO_EFFECTS),
        (listed([np.inf, 1], [1, 1], [0, 1]), notes.INFINITE),
        (listed([0, 1], [0, 1], [0, 1]), notes.ZERO_VARIANCE),
        (listed([0, 1], [1e-30, 1], [0, 1]), notes.ZERO_VARIANCE),
        (listed([0, 1], [-1, 1], [0, 1]), notes.ZERO_VARIANCE),
        (listed(*FOUR, range(4), moderators=np.full((4, 1), 0.1)), notes.COLLINEAR),
        (listed(*FOUR, range(4), moderators=np.outer(range(4), [1, 3])), notes.COLLINEAR),
        (listed(*FOUR, range(4), moderators=np.eye(4)), notes.COLLINEAR),
    ],
)
def test_failures(effects, reason, method):
    pooled = pool(effects, Analysis(method, "cr2"))
    assert list(pooled.average.failures) == [reason]
    assert np.isnan(summary(pooled)).all()


@pytest.mark.parametrize(
    ("effects", "analysis", "caution", "has_se"),
    [
        (listed([1], [4], [0]), Analysis(), notes.ONE_EFFECT, True),
        (listed([1], [4], [0]), Analysis(errors="knapp_hartung"), notes.NO_SCATTER, False),
        (listed([1, np.nan], [4, 4], [0, 1]), Analysis(), notes.LEFT_OUT, True),
        (listed(*FOUR, [0] * 4), Analysis(), notes.ONE_STUDY, True),
        (listed(*FOUR, [0] * 4), Analysis(errors="cr2"), notes.RESTS_ON_ONE_STUDY, False),
        (listed(*FOUR, [0, 0, 1, 1]), Analysis(), notes.FEW_DF, True),
        (listed(*FOUR, [0, 0, 1, 1]), Analysis("fixed", "model"), notes.DEPENDENCE_IGNORED, True),
        (listed([0.3] * 4, FOUR[1], [0, 0, 1, 2]), Analysis(), notes.NO_SCATTER, False),
        (listed([0.3] * 4, FOUR[1], [0, 0, 1, 2]), Analysis(), notes.ZERO_CASE_VARIANCE, False),
        (listed(*FOUR, range(4), subgroup=np.arange(4)), Analysis(), notes.SATURATED, True),
        (
            listed(*FOUR, range(4), subgroup=np.arange(4) // 3),
            Analysis(),
            notes.LONE_SUBGROUP,
            True,
        ),
        (
            listed(*FOUR, [0, 0, 1, 1], subgroup=np.arange(4) // 2),
            Analysis(errors="model"),
            notes.STUDIES_ABSORBED,
            True,
        ),
        (
            listed(*FOUR, [0, 0, 1, 2], subgroup=np.arange(4) % 2),
            Analysis(errors="model"),
            notes.CASES_ABSORBED,
            True,
        ),
    ],
)
def test_cautions(effects, analysis, caution, has_se):
    average = pool(effects, analysis).average
    assert caution in average.cautions
    assert not average.failures
    assert np.isfinite(average.value)
    assert np.isfinite(average.se) == has_se


def test_too_few_studies_for_a_joint_robust_test():
    test = pool(simulated([6, 6, 6], moderators=4), Analysis()).moderator_test
    assert list(test.cautions) == [notes.TOO_FEW_FOR_TEST]
    assert np.isnan(test.p_value)


def test_bounds_with_missing_unlimited_and_failed_ends():
    middle = simulated()
    lower, upper = (
        Effects(middle.estimates + [side] * 4, middle.variances.repeat(4, axis=1), middle.study)
        for side in (-0.5, 0.5)
    )
    upper.estimates[0, 1] = np.nan
    lower.estimates[0, 2], lower.variances[0, 2] = -np.inf, np.nan
    upper.variances[0, 3] = 0
    found = pool_bounds(lower, upper, Analysis()).average
    whole = pool(middle, Analysis()).average
    rest = pool(rows_of(middle, slice(1, None)), Analysis()).average
    expected = [whole.ci_lower[0] - 0.5, rest.ci_lower[0] - 0.5, -np.inf, np.nan]
    np.testing.assert_allclose(found.ci_lower, expected)
    np.testing.assert_allclose(found.bound_upper[[0, 2, 3]], [*(whole.value[[0, 0]] + 0.5), np.nan])
    assert found.cautions[notes.UNBOUNDED].tolist() == [False, False, True, False]
    assert {note: on.tolist() for note, on in found.failures.items()} == {
        notes.ZERO_VARIANCE: [False, False, False, True]
    }
    without_first, without_second, *_ = leave_one_out_bounds(lower, upper, Analysis())
    np.testing.assert_allclose(without_first.average.bound_lower, rest.value[0] - 0.5)
    assert without_second.average.bound_lower[2] == -np.inf


def test_bounds_that_cross_are_noted():
    lower, upper = listed([0, 2], [1, 0.1], [0, 1]), listed([0.1, 2.1], [0.1, 1], [0, 1])
    assert notes.CROSSED in pool_bounds(lower, upper, Analysis("fixed")).average.cautions
