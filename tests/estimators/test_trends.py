"""The models of one series against slow oracles, on hard inputs, and for their invariances."""

from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special

from sclang.estimators.trends import (
    PIECEWISE,
    STABLE,
    Family,
    MeanModel,
    fit_gradual,
    fit_serial,
    fit_trend,
    messages,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

COUNTS = Family("log", "poisson")
PROPORTIONS = Family("logit", "binomial")
MODELS = [STABLE, MeanModel(trend=True), MeanModel(treatment_trend=True), PIECEWISE]
FITTERS = {
    "trend": partial(fit_trend, model=PIECEWISE, follow_up=3),
    "separate": partial(fit_trend, model=MeanModel(trend=True), dispersion="separate", robust=True),
    "serial": partial(fit_serial, model=PIECEWISE, follow_up=3),
    "joint": partial(fit_serial, model=STABLE, estimator="joint"),
    "gradual": partial(fit_gradual, follow_up=3),
}
each_fitter = pytest.mark.parametrize("fitter", FITTERS.values(), ids=FITTERS)


def simulated(seed, family=COUNTS, rows=24, batch=1):
    """An AB series with gaps and latent AR(1) variation."""
    rng = np.random.default_rng(seed)
    time = np.cumsum(rng.choice([1, 1, 1, 2, 3], rows))
    treated = np.arange(rows) >= rows * 0.4
    factor = np.linalg.cholesky(0.7 ** np.abs(time[:, None] - time))
    predictor = 0.4 * factor @ rng.normal(size=(rows, batch)) - 0.8 * treated[:, None]
    if family.has_ceiling:
        return time, treated, rng.binomial(40, special.expit(predictor - 0.5)) / 40
    return time, treated, rng.poisson(20 * np.exp(predictor)).astype(float)


def design(time, treated, model):
    since = time - time[treated][0]
    columns = {"level": since**0, "treatment": treated, "trend": since}
    columns["treatment_trend"] = since * treated
    return np.column_stack([columns[term] for term in model.terms]).astype(float)


class Wedderburn(sm.families.varfuncs.VarianceFunction):
    def __call__(self, mean):
        return (mean * (1 - mean)) ** 2


def glm(outcomes, columns, family, **options):
    link = {"log": sm.families.links.Log, "logit": sm.families.links.Logit}[family.link]()
    kind = sm.families.Poisson if family.variance == "poisson" else sm.families.Binomial
    oracle = kind(link, check_link=False)
    if family.variance == "wedderburn":
        oracle.variance = Wedderburn()
    model = sm.GLM(outcomes, columns, oracle, **options)
    return model.fit(scale="X2", tol=1e-12, tol_criterion="params")


def column(values):
    return np.array(values, dtype=float)[:, None]


def two_phases(baseline, treatment):
    rows = np.arange(len(baseline) + len(treatment))
    return rows, rows >= len(baseline), column([*baseline, *treatment])


@pytest.mark.filterwarnings("ignore:The Log(it)? link")
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("variance", ["poisson", "binomial", "wedderburn"])
@pytest.mark.parametrize("link", ["log", "logit"])
def test_trend_agrees_with_statsmodels(link, variance, model):
    family = Family(link, variance)
    time, treated, outcomes = simulated(1, family)
    columns = design(time, treated, model)
    oracle = glm(outcomes[:, 0], columns, family)
    fit = fit_trend(time, treated, outcomes, family, model)
    assert [fit.supporting[term].value[0] for term in model.terms] == pytest.approx(oracle.params)
    assert [fit.supporting[term].se[0] for term in model.terms] == pytest.approx(oracle.bse)
    assert fit.effect.df[0] == pytest.approx(oracle.df_resid)
    if variance != "wedderburn":
        assert fit.supporting["deviance"].value[0] == pytest.approx(oracle.deviance)


def test_robust_errors_and_their_df_agree_with_dense_formulas():
    time, treated, outcomes = simulated(2)
    columns = design(time, treated, PIECEWISE)
    oracle = glm(outcomes[:, 0], columns, COUNTS)
    weighted = columns * np.sqrt(oracle.mu)[:, None]
    annihilator = np.eye(len(time)) - weighted @ np.linalg.pinv(weighted)
    multipliers = ([0, 1, 0, 4] @ np.linalg.pinv(weighted)) ** 2 / np.diag(annihilator)
    spectrum = np.linalg.eigvalsh(annihilator * multipliers @ annihilator)
    effect = fit_trend(time, treated, outcomes, COUNTS, PIECEWISE, follow_up=5, robust=True).effect
    assert effect.se[0] ** 2 == pytest.approx(multipliers @ oracle.resid_pearson**2)
    assert effect.df[0] == pytest.approx(spectrum.sum() ** 2 / (spectrum**2).sum())


def test_separate_dispersions_weight_a_shared_trend():
    time, treated, outcomes = simulated(3)
    model = MeanModel(trend=True)
    fit = fit_trend(time, treated, outcomes, COUNTS, model, dispersion="separate")
    baseline, treatment = (
        fit.supporting[f"dispersion_{c}"].value for c in ("baseline", "treatment")
    )
    weights = 1 / np.where(treated, treatment, baseline)
    oracle = glm(outcomes[:, 0], design(time, treated, model), COUNTS, var_weights=weights)
    assert oracle.scale == pytest.approx(1)
    assert (fit.effect.value[0], fit.effect.se[0]) == pytest.approx(
        (oracle.params[1], oracle.bse[1])
    )


def dense_covariance(time, predictor, family, dispersions, variance, autocorrelation):
    latent = variance * autocorrelation ** np.abs(time[:, None] - time)
    if family.link == "log":
        mean = np.exp(predictor)
        return np.outer(mean, mean) * np.expm1(latent) + np.diag(dispersions * mean)
    mean = special.expit(predictor)
    conditional = special.expit(predictor * np.sqrt(1 + 768 / (15 * np.pi) ** 2 * variance))
    slope = conditional * (1 - conditional)
    return np.outer(slope, slope) * latent + np.diag(dispersions * mean * (1 - mean))


@pytest.mark.parametrize("estimator", ["independence", "joint"])
@pytest.mark.parametrize("family", [COUNTS, PROPORTIONS])
@pytest.mark.parametrize(("rows", "dispersion"), [(30, "pooled"), (110, "separate")])
def test_serial_agrees_with_dense_matrices(rows, dispersion, family, estimator):
    time, treated, outcomes = simulated(4, family, rows)
    fit = fit_serial(
        time, treated, outcomes, family, PIECEWISE, dispersion=dispersion, estimator=estimator
    )
    found = np.array([estimate.value[0] for estimate in fit.supporting.values()])
    found = np.nan_to_num(found)  # the autocorrelation, where the latent variance is zero
    columns = design(time, treated, PIECEWISE)
    predictor = columns @ found[:4]
    mean = np.exp(predictor) if family.link == "log" else special.expit(predictor)
    residuals = outcomes[:, 0] - mean

    def covariance(parameters):
        dispersions = np.where(treated, parameters[-3], parameters[0])
        return dense_covariance(time, predictor, family, dispersions, *parameters[-2:])

    def misfit(parameters):
        matrix = covariance(parameters)
        return np.linalg.slogdet(matrix)[1] + residuals @ np.linalg.solve(matrix, residuals)

    bounds = [(1e-6, 50)] * (len(found) - 5) + [(-0.99, 0.99)]
    for autocorrelation in (-0.5, 0.5):
        start = [0.2] * (len(bounds) - 1) + [autocorrelation]
        assert misfit(found[4:]) <= optimize.minimize(misfit, start, bounds=bounds).fun + 1e-6

    slopes = columns * (mean if family.link == "log" else mean * (1 - mean))[:, None]
    scores = np.linalg.solve(covariance(found[4:]), slopes) if estimator == "joint" else columns
    influence = np.linalg.solve(scores.T @ slopes, scores.T)
    assert influence @ residuals == pytest.approx(0, abs=1e-4)
    variance = influence[1] @ covariance(found[4:]) @ influence[1]
    assert fit.effect.se[0] ** 2 == pytest.approx(variance, rel=1e-5)


def test_a_series_is_short_for_serial_dependence_relative_to_its_terms():
    inputs = (*simulated(4, rows=48), COUNTS)
    assert messages.SHORT_FOR_SERIAL not in fit_serial(*inputs, STABLE).effect.cautions
    assert messages.SHORT_FOR_SERIAL in fit_serial(*inputs, PIECEWISE).effect.cautions


def test_strict_alternation_is_reported_only_when_it_is_clear():
    time, treated, outcomes = simulated(4, rows=30)
    outcomes *= 1 + 9 * (time[:, None] % 2)
    fit = fit_serial(time, treated, outcomes, COUNTS, STABLE)
    assert fit.supporting["autocorrelation"].value[0] < -0.9


def test_gradual_warns_when_the_decay_decides_the_effect():
    rows = np.arange(400)
    noise = np.random.default_rng(0).poisson(10, (400, 20)).astype(float)
    effect = fit_gradual(rows, rows >= 200, noise, COUNTS, follow_up=3).effect
    assert effect.cautions[messages.RIVAL_DECAY].any()
    clear = noise * np.exp(-(1 - 0.5 ** np.maximum(rows - 199, 0)))[:, None]
    settled = fit_gradual(rows, rows >= 200, clear, COUNTS, follow_up=30).effect
    assert messages.RIVAL_DECAY not in settled.cautions


@pytest.mark.parametrize("family", [COUNTS, PROPORTIONS])
def test_gradual_beats_every_decay_on_a_grid(family):
    time, _, outcomes = simulated(5, family, batch=3)
    treated = np.arange(24) // 6 % 2 == 0
    deviances = fit_gradual(time, treated, outcomes, family, follow_up=4).supporting["deviance"]
    lags = np.arange(24)[:, None] - np.arange(24)
    for decay in np.linspace(0, 1, 34):
        columns = sm.add_constant(np.tril(decay ** np.abs(lags)) @ treated)
        rivals = [glm(member, columns, family).deviance for member in outcomes.T]
        assert (deviances.value <= np.array(rivals) + 1e-9).all()


def test_gradual_recovers_a_slow_build_up_in_a_long_series():
    rows = np.arange(3000)
    means = 10 * np.exp(-(1 - 0.995 ** np.maximum(rows - 999, 0)))
    outcomes = column(np.random.default_rng(6).poisson(means))
    fit = fit_gradual(rows, rows >= 1000, outcomes, COUNTS, follow_up=200)
    assert fit.supporting["decay"].value[0] == pytest.approx(0.995, abs=0.001)
    assert fit.effect.ci_lower[0] < -(1 - 0.995**200) < fit.effect.ci_upper[0]


@each_fitter
@settings(max_examples=5)
@given(seed=st.integers(0, 1000), scale=st.sampled_from([1e-6, 1e6]))
def test_row_order_origin_units_and_batch_do_not_matter(fitter, seed, scale):
    time, treated, outcomes = simulated(seed, batch=3)
    together = fitter(time, treated, outcomes, COUNTS).effect
    order = np.random.default_rng(seed).permutation(len(time))
    alone = fitter(time[order] + 2000, treated[order], scale * outcomes[order, 1:2], COUNTS).effect
    assert alone.value[0] == pytest.approx(together.value[1], abs=1e-4)
    assert alone.se[0] == pytest.approx(together.se[1], rel=1e-3)


@each_fitter
def test_recording_the_absence_reverses_a_log_odds_ratio(fitter):
    family = Family("logit", "wedderburn")
    time, treated, outcomes = simulated(7, family)
    present, absent = (fitter(time, treated, y, family).effect for y in (outcomes, 1 - outcomes))
    assert (-absent.value[0], absent.se[0]) == pytest.approx(
        (present.value[0], present.se[0]), 1e-4
    )


@each_fitter
def test_time_may_start_between_whole_numbers(fitter):
    time, treated, outcomes = simulated(1)
    whole, shifted = (fitter(t, treated, outcomes, COUNTS).effect for t in (time, time + 0.5))
    assert [*shifted.value, *shifted.se] == pytest.approx([*whole.value, *whole.se])


def test_uneven_times_are_used_as_they_are_or_refused():
    time, treated, outcomes = simulated(1)
    uneven = 0.4 * time + np.random.default_rng(1).uniform(0, 0.3, len(time))
    oracle = glm(outcomes[:, 0], design(uneven, treated, PIECEWISE), COUNTS)
    trend, serial, gradual = (
        FITTERS[name](uneven, treated, outcomes, COUNTS).effect
        for name in ("trend", "serial", "gradual")
    )
    assert trend.value == pytest.approx(oracle.params @ [0, 1, 0, 2])
    assert list(serial.failures) == [messages.UNEVEN_TIME]
    assert gradual.value == FITTERS["gradual"](time, treated, outcomes, COUNTS).effect.value


@each_fitter
@pytest.mark.parametrize("last", [0, np.nan, np.inf])
def test_a_repeated_or_missing_time_is_refused(fitter, last):
    _, treated, outcomes = simulated(1)
    effect = fitter(np.r_[:23, last], treated, outcomes, COUNTS).effect
    assert list(effect.failures) == [messages.BAD_TIME]


def test_a_missing_outcome_still_marks_the_start_of_treatment():
    time, treated, outcomes = two_phases([5, 7, 6, 8], [np.nan, 4, 2, 3, 1])
    marked = fit_trend(time, treated, outcomes, COUNTS, PIECEWISE, follow_up=3).effect
    kept = time != 4
    dropped = fit_trend(time[kept], treated[kept], outcomes[kept], COUNTS, PIECEWISE, follow_up=2)
    assert marked.value == pytest.approx(dropped.effect.value)


@each_fitter
def test_bad_members_fail_alone_with_one_reason(fitter):
    time, treated, outcomes = simulated(8, PROPORTIONS, batch=5)
    outcomes[treated, 1], outcomes[~treated, 2] = 0, 1
    outcomes[0, 3], outcomes[0, 4] = np.inf, 30
    effect = fitter(time, treated, outcomes, PROPORTIONS).effect
    assert np.isfinite(effect.se).tolist() == [True, False, False, False, False]
    assert {text: np.flatnonzero(who).tolist() for text, who in effect.failures.items()} == {
        messages.all_zero("treatment"): [1],
        messages.all_ceiling("baseline"): [2],
        messages.NOT_FINITE: [3],
        messages.OUT_OF_RANGE: [4],
    }


@pytest.mark.parametrize(
    ("fitter", "family", "baseline", "treatment", "reason"),
    [
        ("trend", COUNTS, [5, 7, 6], [3, 0, 0, 0], messages.NO_SOLUTION),
        ("trend", COUNTS, [0, 0, 6], [3, 1, 2], messages.NO_SOLUTION),
        ("trend", PROPORTIONS, [0.2, 0.4, 0.3], [0, 0, 0.5, 1, 1], messages.NO_SOLUTION),
        ("trend", Family("logit", "wedderburn"), [0.2, 0.4], [0.5, 1, 1], messages.NO_SOLUTION),
        ("trend", COUNTS, [9000, 1, 0, 0], [3, 1, 2], messages.RUNAWAY),
        ("trend", COUNTS, [5], [3, 1, 2], messages.TOO_FEW),
        ("trend", COUNTS, [5, 3], [], messages.ONE_CONDITION),
        ("gradual", COUNTS, [], [], messages.ONE_CONDITION),
        ("serial", COUNTS, [5, 3, 4], [1, 2, 1], messages.TOO_FEW),
        ("joint", COUNTS, [5] * 4, [2] * 4, messages.SERIAL_WITHOUT_VARIATION),
        ("gradual", COUNTS, [5, 7, 6, 4], [2], messages.DECAY_UNIDENTIFIED),
        ("gradual", COUNTS, [5] * 4, [5] * 4, messages.DECAY_UNIDENTIFIED),
    ],
)
def test_no_estimate_is_a_reason_and_not_a_number(fitter, family, baseline, treatment, reason):
    effect = FITTERS[fitter](*two_phases(baseline, treatment), family).effect
    assert np.isnan(effect.value[0])
    assert list(effect.failures) == [reason]


@each_fitter
def test_outcomes_that_would_overflow_are_refused(fitter):
    time, treated, outcomes = simulated(1)
    effect = fitter(time, treated, outcomes * 1e300, COUNTS).effect
    assert list(effect.failures) == [messages.NOT_FINITE]


def test_a_steep_fall_to_zero_is_not_taken_for_separation():
    time, treated, outcomes = two_phases([50, 60, 55], [50, 1] + [0] * 30)
    fit = fit_trend(time, treated, outcomes, COUNTS, MeanModel(treatment_trend=True))
    assert fit.supporting["treatment_trend"].value[0] == pytest.approx(np.log(1 / 52))


@pytest.mark.parametrize(
    ("baseline", "treatment", "options", "caution"),
    [
        ([5, 5, 5], [2, 2, 2], {}, messages.NO_VARIATION),
        ([5, 6], [2, 3], {}, messages.NO_SPARE_OBSERVATIONS),
        ([5, 6], [2, 3, 1], {"robust": True}, messages.NO_SPARE_OBSERVATIONS),
        ([5, 6], [2, 3, 1], {"dispersion": "separate"}, messages.NO_SPARE_OBSERVATIONS),
    ],
)
def test_an_estimate_without_a_standard_error(baseline, treatment, options, caution):
    effect = fit_trend(*two_phases(baseline, treatment), COUNTS, PIECEWISE, **options).effect
    assert np.isfinite(effect.value[0]) and np.isnan(effect.se[0])
    assert list(effect.cautions) == [caution]


@pytest.mark.parametrize("fitter", ["trend", "serial", "gradual"])
def test_follow_up_beyond_the_data_is_flagged(fitter):
    inputs = (*two_phases([5, 7, 6, 9], [4, 2, 3, 1]), COUNTS)
    assert messages.EXTRAPOLATED not in FITTERS[fitter](*inputs, follow_up=4).effect.cautions
    assert messages.EXTRAPOLATED in FITTERS[fitter](*inputs, follow_up=5).effect.cautions


@each_fitter
@pytest.mark.parametrize(
    "family", [COUNTS, Family("log", "binomial"), Family("logit", "wedderburn")]
)
def test_sparse_data_give_a_moderate_number_or_a_reason(fitter, family):
    outcomes = np.random.default_rng(9).choice([0, 0, 0, 0.5, 1], (10, 40))
    effect = fitter(np.arange(10), np.arange(10) >= 5, outcomes, family).effect
    failed = sum(effect.failures.values(), np.zeros(40, dtype=int))
    assert (np.isnan(effect.value) == failed).all()
    assert np.nanmax(np.abs(effect.value)) < 14
