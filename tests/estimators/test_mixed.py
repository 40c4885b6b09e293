"""The REML engine against a dense oracle, and on outcomes that have no fit."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sclang.estimators.between_case.matrices import mixed_model
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.estimators.mixed import newton
from sclang.estimators.mixed.design import collinear_columns
from sclang.estimators.mixed.fit import MixedFit
from sclang.estimators.mixed.model import Failure
from tests.estimators.dense_reml import DenseReml
from tests.estimators.simulated_studies import (
    LEVEL,
    MB1,
    MB2,
    MB4,
    STEP,
    TREND,
    TRENDS,
    draw,
    ragged_panel,
    regular_panel,
)

LEVELS = {
    "none": (),
    "clusters": (("cluster", (LEVEL,)),),
    "cases": (("case", STEP),),
    "three": (("cluster", (LEVEL,)), ("case", (LEVEL, TREND)), ("series", STEP)),
}


def fit(panel, model, outcomes):
    return MixedFit(mixed_model(panel, model, None), outcomes)


def assert_same_covariance(found, expected):
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    assert_allclose(found / scale, expected / scale, atol=1e-5)


@pytest.mark.parametrize("by_phase", [False, True])
@pytest.mark.parametrize("errors", ["independent", "ar1", "ma1"])
@pytest.mark.parametrize("levels", LEVELS)
def test_everything_reported_agrees_with_dense_matrices(levels, errors, by_phase):
    generator = np.random.default_rng([len(levels), len(errors), by_phase])
    panel = ragged_panel(generator, cases=7)
    outcomes = draw(panel, generator, batch=2)
    model = mixed_model(panel, HierarchicalModel(TRENDS, LEVELS[levels], errors, by_phase), None)
    found = MixedFit(model, outcomes)
    assert not found.failure.any()
    oracle, parameters = DenseReml(model, outcomes[:, 1]), found.parameters[:, 1]
    expected = oracle.solve(parameters)
    assert found.log_likelihood[1] == pytest.approx(oracle.log_likelihood(parameters), abs=1e-5)
    assert_allclose(found.coefficients[:, 1], expected["coefficients"], atol=1e-9)
    assert_same_covariance(found.coefficient_covariance[..., 1], expected["coefficient_covariance"])
    for information in "expected", "average":
        assert_same_covariance(
            found.parameter_covariance(information)[..., 1], expected[information]
        )
    for effects, dense in zip(found.random_effects, expected["random_effects"], strict=True):
        assert_allclose(effects[..., 1], dense, atol=1e-9)
    expected["bias"][1 : oracle.error_count] = 0
    assert_allclose(found.parameter_bias[:, 1], expected["bias"], rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    "model", [MB1, MB2, replace(MB1, by_phase=True), replace(MB4, errors="ma1")], ids=range(4)
)
def test_no_search_from_scattered_starts_finds_a_higher_maximum(model):
    generator = np.random.default_rng(7)
    panel = regular_panel(3, 9)
    outcomes = draw(panel, generator, batch=3, autocorrelation=np.array([-0.3, 0.5, 0.95]))
    matrices = mixed_model(panel, model, None)
    for peak, outcome in zip(MixedFit(matrices, outcomes).log_likelihood, outcomes.T, strict=True):
        best = DenseReml(matrices, outcome).best_log_likelihood(4, generator)
        assert peak == pytest.approx(best, abs=1e-3)
        assert peak > best - 1e-5


def test_many_small_fits_reach_the_boundary_and_none_fails():
    panel = regular_panel(3, 8)
    found = fit(panel, MB2, draw(panel, np.random.default_rng(1), batch=1500))
    (boundary,) = found.boundaries
    level, covariance, treatment = found.parameters[2:]
    assert not found.failure.any()
    assert boundary.singular.mean() > 0.4 and boundary.zero.any()
    assert not found.parameters[2:, boundary.zero].any()
    singular = boundary.singular
    assert_allclose(covariance[singular] ** 2, (level * treatment)[singular], atol=1e-5)


def test_a_member_gets_the_same_answer_alone_as_in_a_batch_of_many_blocks():
    panel = regular_panel(4, 12, clusters=2)
    model = replace(MB1, random=(("cluster", (LEVEL,)), *MB1.random))
    outcomes = draw(panel, np.random.default_rng(2), batch=6000)
    together = fit(panel, model, outcomes)
    for member in 0, 3001, 5999:
        alone = fit(panel, model, outcomes[:, [member]])
        assert_allclose(alone.parameters[:, 0], together.parameters[:, member], atol=1e-6)
        assert_allclose(
            alone.random_effects[1][..., 0], together.random_effects[1][..., member], atol=1e-6
        )


@pytest.mark.parametrize("ratio", [1e1, 1e2, 1e3, 1e4])
@pytest.mark.parametrize("model", [MB1, MB2], ids=["MB1", "MB2"])
def test_cases_that_differ_far_more_than_their_sessions(model, ratio):
    generator = np.random.default_rng(3)
    panel = regular_panel(5, 12)
    outcomes = draw(panel, generator, 40) + ratio * generator.normal(size=(5, 40))[panel.case]
    found = fit(panel, model, outcomes)
    assert not found.failure.any()
    means = outcomes.reshape(5, 12, 40).mean(axis=1)
    assert np.median(found.parameters[2] / means.var(axis=0, ddof=1)) == pytest.approx(1, abs=0.05)


def test_each_member_has_its_own_reason_and_leaves_the_others_alone():
    panel = regular_panel(4, 10)
    good = draw(panel, np.random.default_rng(4))[:, 0]
    steps = panel.case * (1 + 0.3 * panel.treated)
    reasons = [
        (Failure.NONE, good),
        (Failure.NOT_FINITE, np.where(panel.time == 2, np.inf, good)),
        (Failure.CONSTANT, 0 * good),
        (Failure.CONSTANT, 0.1 + 0 * good),
        (Failure.NO_VARIATION, 1e6 + steps),
        (Failure.NO_VARIATION, 1e-6 * (panel.case + 0.1 * panel.case * panel.time)),
        (Failure.FLAT_BASELINE, good * panel.treated),
        (Failure.FLAT_TREATMENT, np.where(panel.treated, 100, good)),
        (Failure.NONE, np.where(panel.treated & (panel.case > 0), 100, 100 + good)),
    ]
    found = fit(panel, replace(MB4, by_phase=True), np.array([values for _, values in reasons]).T)
    assert found.failure.tolist() == [reason for reason, _ in reasons]
    for values in (
        found.log_likelihood,
        found.coefficients,
        found.parameters,
        found.parameter_bias[0],
    ):
        assert (np.isnan(values) == (found.failure != 0)).all()
    alone = fit(panel, replace(MB4, by_phase=True), good[:, None])
    assert found.log_likelihood[0] == pytest.approx(alone.log_likelihood[0])


def test_variances_that_the_design_cannot_identify():
    generator = np.random.default_rng(5)
    pairs = regular_panel(8, 2)
    pairs = replace(pairs, treated=pairs.time == 2)
    alternate = replace(regular_panel(4, 8), time=2 * regular_panel(4, 8).time)
    for panel, model, reason in [
        (pairs, replace(MB1, errors="independent"), Failure.NONE),
        (pairs, MB1, Failure.UNIDENTIFIED),
        (pairs, replace(MB2, errors="independent"), Failure.UNIDENTIFIED),
        (regular_panel(1, 12), MB1, Failure.UNIDENTIFIED),
        (regular_panel(4, 8), replace(MB1, random=LEVELS["three"]), Failure.UNIDENTIFIED),
        (alternate, replace(MB1, errors="ma1"), Failure.UNIDENTIFIED),
    ]:
        spread = np.geomspace(0.1, 1000, 100) * generator.normal(size=(8, 100))[panel.case]
        assert (fit(panel, model, draw(panel, generator, 100) + spread).failure == reason).all()


@pytest.mark.parametrize("model", [MB1, MB2, MB4], ids=["MB1", "MB2", "MB4"])
@pytest.mark.parametrize("size", [(2, 6), (3, 6), (4, 10)])
def test_outcomes_that_alternate_exactly_have_no_maximum(model, size):
    panel = regular_panel(*size)
    zigzag = (-1) ** panel.time
    found = fit(panel, model, np.column_stack([zigzag, 3 * zigzag + panel.treated]))
    assert (found.failure == Failure.PERFECT_CORRELATION).all()


def test_a_search_that_is_cut_short_is_not_reported_as_a_fit(monkeypatch):
    monkeypatch.setattr(newton, "_ITERATIONS", 1)
    panel = regular_panel(4, 10)
    found = fit(panel, MB2, draw(panel, np.random.default_rng(6)))
    assert found.failure[0] == Failure.UNCONFIRMED
    assert np.isnan(found.coefficients).all()


def test_collinear_columns_are_named_before_fitting_and_refused_in_it():
    time = np.arange(2000.0, 2010.0)
    columns = np.column_stack([time**0, time, 3 - 2 * time, 0 * time, time**2])
    assert collinear_columns(columns) == (2, 3)
    panel = replace(regular_panel(3, 8), treated=np.ones(24, dtype=bool))
    assert fit(panel, MB1, draw(panel, np.random.default_rng(8))).failure[0] == Failure.COLLINEAR


@pytest.mark.parametrize(("cases", "sessions", "clusters"), [(400, 50, 3), (6, 3000, 2)])
def test_memory_is_linear_in_the_rows(cases, sessions, clusters):
    panel = regular_panel(cases, sessions, clusters)
    outcomes = draw(panel, np.random.default_rng(9))
    tracemalloc.start()
    found = fit(panel, replace(MB4, random=(("cluster", (LEVEL,)), *MB4.random)), outcomes)
    failure, peak = found.failure[0], tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert failure == Failure.NONE
    assert peak < 1500 * len(outcomes)
