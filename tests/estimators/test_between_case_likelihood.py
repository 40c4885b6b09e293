"""What must not change the between-case effect size, and what follows from its definition."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from sclang.estimators.between_case import likelihood
from sclang.estimators.between_case.comparison import likelihood_ratio, reference_distribution
from sclang.estimators.between_case.effect_size import corrected_smd
from sclang.estimators.between_case.likelihood import fit_hierarchical
from sclang.estimators.between_case.matrices import mixed_model
from sclang.estimators.between_case.terms import (
    HierarchicalModel,
    Term,
    built_up,
    observed_exposure,
)
from sclang.estimators.panel import Panel
from tests.estimators.dense_reml import DenseReml
from tests.estimators.simulated_studies import (
    DECAYING,
    LEVEL,
    MB1,
    MB2,
    MB4,
    STEP,
    TREATMENT,
    TREATMENT_TREND,
    TREND,
    TRENDS,
    draw,
    ragged_panel,
    regular_panel,
)

NESTED = HierarchicalModel(
    (*TRENDS, Term(trend=2)), (("cluster", (LEVEL,)), ("series", (LEVEL, TREND))), "ar1", True
)
MODELS = st.sampled_from([MB1, MB2, MB4, replace(MB1, errors="ma1"), NESTED])
SEEDS = st.integers(0, 10_000)
few = settings(max_examples=12)


def study(seed):
    generator = np.random.default_rng(seed)
    panel = ragged_panel(generator)
    return panel, draw(panel, generator)


def summary(panel, model, outcomes, shift=0):
    fit = fit_hierarchical(panel, model, outcomes)
    ratio = likelihood.smd_ratio(fit, 3 + shift, 9 + shift, "expected")
    assert not fit.failures
    return np.array([ratio.delta, ratio.kappa, ratio.df])


@few
@given(SEEDS, MODELS, st.sampled_from([(1e6, 0), (1e-6, 0), (1, 1e6)]))
def test_the_units_of_the_outcome_do_not_matter(seed, model, change):
    panel, outcomes = study(seed)
    changed = summary(panel, model, change[0] * outcomes + change[1])
    assert_allclose(changed, summary(panel, model, outcomes), rtol=1e-5)


@few
@given(SEEDS, MODELS)
def test_the_origin_of_time_does_not_matter(seed, model):
    panel, outcomes = study(seed)
    later = summary(replace(panel, time=panel.time + 2000), model, outcomes, shift=2000)
    assert_allclose(later, summary(panel, model, outcomes), rtol=1e-5)


@few
@given(SEEDS, MODELS)
def test_the_order_of_units_and_of_terms_does_not_matter(seed, model):
    panel, outcomes = study(seed)
    order = np.lexsort((panel.time, -panel.series))
    units = (unit.max() - unit[order] for unit in (panel.cluster, panel.case, panel.series))
    backwards = Panel(*units, panel.time[order], panel.treated[order], panel.observed[order])
    rows = (panel.observed.cumsum() - 1)[order][backwards.observed]
    random = tuple((level, terms[::-1]) for level, terms in model.random)
    reordered = replace(model, fixed=model.fixed[::-1], random=random)
    assert_allclose(
        summary(backwards, reordered, outcomes[rows]), summary(panel, model, outcomes), rtol=2e-4
    )


def test_components_at_another_centre_are_those_of_a_model_centred_there():
    panel, outcomes = study(1)
    fit, centre = fit_hierarchical(panel, NESTED, outcomes), 20
    parts = likelihood.variance_components(fit, centre, "expected")
    inner = [part for key, part in parts.random.items() if key[0] == "series"]
    ordered = [parts.error, parts.treated_error, parts.autocorrelation, *inner]
    ordered.append(parts.random["cluster", LEVEL, LEVEL])
    exposure, matrices = observed_exposure(panel, centre), mixed_model(panel, NESTED, None)
    random = tuple(
        level._replace(columns=exposure.matrix(terms)[..., None])
        for level, (_, terms) in zip(matrices.random, NESTED.random, strict=True)
    )
    matrices = matrices._replace(fixed=exposure.matrix(NESTED.fixed)[..., None], random=random)
    dense = DenseReml(matrices, outcomes[:, 0]).solve(np.array([part.value[0] for part in ordered]))
    assert_allclose([part.se[0] ** 2 for part in ordered], np.diag(dense["expected"]), rtol=1e-6)
    fixed = [part.value[0] for part in likelihood.coefficients(fit, centre).values()]
    assert_allclose(fixed, dense["coefficients"])
    assert_allclose(parts.total.value, parts.error.value + inner[0].value + ordered[-1].value)
    own = likelihood.empirical_bayes(fit, centre)
    clusters, series = dense["random_effects"]
    cluster_of_series = panel.cluster[panel.series_starts]
    assert_allclose(own["cluster"][LEVEL][:, 0], fixed[0] + clusters[0])
    assert_allclose(
        own["series"][LEVEL][:, 0], fixed[0] + clusters[0, cluster_of_series] + series[0]
    )
    assert_allclose(own["series"][TREND][:, 0], fixed[2] + series[1])
    assert_allclose(own["series"][TREATMENT][:, 0], fixed[1])


def test_each_member_gets_its_own_decay():
    panel, decays = regular_panel(5, 24), np.array([0.0, 0.3, 0.8, 0.5])
    outcomes = draw(panel, np.random.default_rng(3), 4) + 40 * built_up(panel, decays)
    outcomes[:, 3] = 1
    model = replace(MB1, fixed=(LEVEL, DECAYING))
    fit = fit_hierarchical(panel, model, outcomes)
    assert_allclose(fit.decay, [0, 0.3, 0.8, np.nan], atol=0.03)
    lower, upper = fit.decay_interval(0.9)
    assert lower[0] == 0 and np.isnan(upper[3])
    drop = stats.chi2.ppf(0.9, 1) / 2
    for member in 1, 2:
        for decay, fall in (fit.decay, 0), (lower, drop), (upper, drop):
            given_decay = replace(model, decay=decay[member])
            height = fit_hierarchical(panel, given_decay, outcomes[:, [member]]).log_likelihood[0]
            assert height == pytest.approx(fit.log_likelihood[member] - fall, abs=2e-3)


def test_an_effect_that_never_levels_off_is_cautioned():
    panel = regular_panel(5, 16)
    ramp = observed_exposure(panel, 0).treatment_trend[:, None]
    outcomes = draw(panel, np.random.default_rng(4)) + ramp**1.5
    fit = fit_hierarchical(panel, replace(MB1, fixed=(LEVEL, DECAYING)), outcomes)
    assert any("too slowly" in sentence for sentence in fit.cautions)
    assert fit.decay_interval(0.95)[1] == 1


def test_failures_and_cautions_are_sentences_about_members():
    panel = regular_panel(4, 10)
    same_cases = np.tile(np.random.default_rng(5).normal(size=10), 4) + panel.treated
    outcomes = np.column_stack([same_cases, np.ones(40), same_cases + 3 * panel.case])
    fit = fit_hierarchical(panel, replace(MB1, errors="independent"), outcomes)
    ((failure, failed),), ((caution, cautioned),) = fit.failures.items(), fit.cautions.items()
    assert "constant" in failure and failed.tolist() == [False, True, False]
    assert "between cases is estimated as zero" in caution
    assert cautioned.tolist() == fit.boundary.tolist() == [True, False, False]
    g = corrected_smd(likelihood.twice_adjusted(fit, 3, 9)[0], "noncentral", 0.95)
    assert np.isnan(g.ci_lower).tolist() == failed.tolist()


def test_a_moving_average_at_its_limit_has_an_effect_size_but_no_standard_error_of_its_own():
    panel = regular_panel(4, 20)
    outcomes = draw(panel, np.random.default_rng(6)) + 90 * np.sin(panel.time / 2)[:, None]
    fit = fit_hierarchical(panel, replace(MB1, errors="ma1"), outcomes)
    theta = likelihood.variance_components(fit, 9, "expected").moving_average
    assert theta.value == pytest.approx(1, abs=1e-3) and np.isnan(theta.se)
    assert any("moving-average" in sentence for sentence in fit.cautions)
    assert likelihood.smd_ratio(fit, 3, 9, "expected").df > 2


def test_terms_that_the_schedule_confounds_are_named():
    panel = regular_panel(3, 8)
    assert likelihood.collinear_terms(panel, MB4) == ()
    last_only = replace(panel, treated=panel.time == 8)
    assert likelihood.collinear_terms(last_only, MB4) == (TREATMENT_TREND,)


@pytest.mark.parametrize(
    ("smaller", "larger", "label"),
    [
        (MB1, MB2, "equal mixture of chi-square(1) and chi-square(2)"),
        (replace(MB1, errors="independent"), MB1, "chi-square(1)"),
        (replace(MB1, errors="independent"), replace(MB1, by_phase=True), "chi-square(2)"),
        (
            replace(MB1, errors="independent"),
            MB2,
            "equal mixture of chi-square(2) and chi-square(3)",
        ),
        (
            MB1,
            replace(MB1, random=(("cluster", (LEVEL,)), ("case", STEP))),
            "equal mixture of chi-square(2) and chi-square(3), which is conservative",
        ),
        (MB2, MB1, None),
        (MB1, MB1, None),
        (MB1, MB4, None),
        (replace(MB1, errors="ma1"), MB2, None),
    ],
)
def test_reference_distributions(smaller, larger, label):
    reference = reference_distribution(smaller, larger)
    assert (reference and reference.label) == label


def test_the_test_of_one_more_variance_holds_its_level():
    generator = np.random.default_rng(7)
    panel = regular_panel(40, 4, clusters=20)
    outcomes = generator.normal(size=(160, 1500)) + generator.normal(size=(40, 1500))[panel.case]
    smaller = replace(MB1, errors="independent")
    larger = replace(smaller, random=(("cluster", (LEVEL,)), *smaller.random))
    test, _ = likelihood_ratio(*(fit_hierarchical(panel, m, outcomes) for m in (smaller, larger)))
    assert not test.failures
    assert (test.p_value[test.value == 0] == 1).all()
    assert (test.p_value < 0.05).mean() == pytest.approx(0.05, abs=0.017)
