from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sclang.estimators.between_case import moments, moments_covariance
from sclang.estimators.between_case.effect_size import corrected_smd
from sclang.estimators.between_case.moments import MomentLayoutError, Obstacle, moment_ratio
from sclang.estimators.between_case.terms import (
    HierarchicalModel,
    Term,
    experiment_exposure,
    observed_exposure,
)
from sclang.estimators.panel import Panel
from tests.shared import dataset, needs_shared, reference

LEVEL, TREATMENT, TREND, CHANGE = Term(), Term(treatment=1), Term(trend=1), Term(treatment_trend=1)
STEP, TRENDS = (LEVEL, TREATMENT), (LEVEL, TREATMENT, TREND, CHANGE)


def order(reversal):
    return "any" if reversal else "one_way"


def model(fixed, random):
    return HierarchicalModel(fixed, (("case", random),), "ar1")


MODELS = {
    "MB1": model(STEP, (LEVEL,)),
    "MB2": model(STEP, STEP),
    "MB3": model(TRENDS, (LEVEL,)),
    "MB4": model(TRENDS, (LEVEL, TREND)),
    "MB5": model(TRENDS, (LEVEL, TREND, CHANGE)),
    "quadratic": model((*TRENDS, Term(trend=2)), (LEVEL, TREND, Term(trend=2))),
}
MB1 = MODELS["MB1"]


def panel_of(case, time, treated, observed):
    return Panel(np.zeros_like(case), case, case, np.asarray(time, float), treated, observed)


def drawn(*schedules):
    """A and B are the conditions, lower case has no outcome, and a space is a gap."""
    rows = [
        (case, time + 1, mark in "Bb", mark.isupper())
        for case, schedule in enumerate(schedules)
        for time, mark in enumerate(schedule)
        if mark != " "
    ]
    return panel_of(*map(np.array, zip(*rows, strict=True)))


def staggered(baselines, sessions):
    return drawn(*("A" * length + "B" * (sessions - length) for length in baselines))


GAPPY = drawn(
    "AAAABBBBBB BBB", "AA AbBBBBBBBB", "AAAAAaA BBBBBB", " AAAAAAAABB BB", "AAAAAAAAABBBBB"
)
REVERSAL = drawn("AAABBBBAAABBB", "AAAAB BBAaAABBBB", "AABBBAAAABBAABB")


def noise(panel, seed=0, batch=1):
    rng = np.random.default_rng(seed)
    case = panel.case[panel.observed]
    lines = rng.normal(size=(2, case[-1] + 1, batch))[:, case]
    trend = panel.time[panel.observed, None] / 8
    return 2 * lines[0] + trend * lines[1] + rng.normal(size=(len(case), batch))


def figures(fit):
    ratio = fit.ratio
    return np.array([ratio.delta, ratio.kappa, ratio.df, fit.autocorrelation])


@pytest.mark.parametrize("errors", ["independent", "ar1"])
@pytest.mark.parametrize("panel", [GAPPY, REVERSAL, staggered((3, 6), 9)])
def test_the_quick_range_holds_the_corrected_estimate(panel, errors):
    outcomes = noise(panel, batch=200) + 20 * panel.treated[panel.observed, None]
    asked = panel, replace(MB1, errors=errors), outcomes
    least, most = moments.hps_range(*asked, order(panel is REVERSAL))
    ratio = moment_ratio(*asked, 0, 1, order(panel is REVERSAL)).ratio
    g = corrected_smd(ratio, "symmetric", 0.95).value
    assert most == pytest.approx(ratio.delta)
    assert ((least <= g + 1e-9) & (g <= most)).all()


@needs_shared
@pytest.mark.parametrize(
    ("name", "outcome", "time", "phase", "treatment"),
    [
        ("saddler", "outcome", "time", "treatment", "treatment"),
        ("laski", "outcome", "time", "treatment", "treatment"),
        ("anglesea", "outcome", "session", "condition", "treatment"),
        ("lambert", "outcome", "time", "treatment", "RC"),
        ("schutte", "fatigue", "week", "treatment", "treatment"),
        ("albermorgan", "outcome", "session", "condition", "treatment"),
    ],
)
def test_every_hps_reference_row(name, outcome, time, phase, treatment):
    rows = [r for r in reference("bc_smd") if r["method"] == "hps" and r["dataset"] == name]
    table = dataset(name, rows[0]["filter"]).sort_values(["case", time])
    observed = table[outcome].notna().to_numpy()
    case = table["case"].factorize()[0]
    panel = panel_of(case, table[time], (table[phase] == treatment).to_numpy(), observed)
    outcomes = table[outcome].to_numpy(float)[observed, None]
    fit = moment_ratio(panel, MB1, outcomes, 0, 1, order(rows[0]["design"] == "reversal"))
    found = {
        "df": fit.ratio.df,
        "delta": fit.ratio.delta,
        "kappa": fit.ratio.kappa,
        "numerator": fit.ratio.numerator,
        "numerator_se": fit.ratio.numerator_se,
        "total_var": fit.ratio.total_variance,
        "phi": fit.autocorrelation,
        "sigma2": fit.within_variance,
        "rho": fit.intraclass_correlation,
        "var[case:1]": fit.between_variance,
    }
    for interval in ("symmetric", "noncentral"):
        g = corrected_smd(fit.ratio, interval, 0.95)
        found |= {"g": g.value, "se": g.se}
        found |= {f"ci_lower_{interval}": g.ci_lower, f"ci_upper_{interval}": g.ci_upper}
    assert {row["quantity"] for row in rows} == set(found)
    for row in rows:
        expected = pytest.approx(float(row["value"]), abs=float(row["tolerance"]))
        assert found[row["quantity"]][0] == expected, row["quantity"]


def same(*keys):
    return np.all([key[:, None] == key for key in keys], axis=0).astype(float)


def distances(panel):
    time = panel.time[panel.observed]
    return np.abs(time[:, None] - time)


@pytest.mark.parametrize("errors", ["ar1", "independent"])
@pytest.mark.parametrize("reversal", [False, True])
def test_hps_kappa_and_df_match_dense_matrices(reversal, errors):
    panel = REVERSAL if reversal else GAPPY
    outcomes = noise(panel)
    fit = moment_ratio(panel, replace(MB1, errors=errors), outcomes, 0, 1, order(reversal))
    case, treated = panel.case[panel.observed], panel.treated[panel.observed]
    cell = np.cumsum(np.diff(2 * case + treated, prepend=-1) != 0)
    if reversal:
        together = same(
            cell - cell[case.searchsorted(case)], np.arange(len(case)) - cell.searchsorted(cell)
        )
    else:
        together = same(panel.time[panel.observed], treated)
    sizes = together.sum(axis=1)
    centring = (np.eye(len(case)) - together / sizes) * (sizes >= (3 if reversal else 2))
    contrast = np.where(treated, 2, -2) / same(cell).sum(axis=1) / cell[-1]
    rho, phi = fit.intraclass_correlation, fit.autocorrelation
    correlation = same(case) * (rho + (1 - rho) * phi ** distances(panel))
    product = centring @ correlation
    assert (phi == 0) == (errors == "independent")
    assert fit.ratio.numerator == pytest.approx(contrast @ outcomes)
    assert fit.ratio.total_variance == pytest.approx(
        outcomes[:, 0] @ centring @ outcomes / centring.trace()
    )
    assert fit.ratio.kappa**2 == pytest.approx(contrast @ correlation @ contrast)
    assert fit.ratio.df == pytest.approx(centring.trace() ** 2 / (product @ product).trace())


@pytest.mark.parametrize("name", ["MB2", "MB3", "MB4", "MB5"])
def test_robust_estimator_matches_dense_matrices(name):
    chosen, outcomes = MODELS[name], noise(GAPPY, seed=3)[:, 0]
    fit = moment_ratio(GAPPY, chosen, outcomes[:, None], 4, 7, "one_way")
    case, cases, terms = GAPPY.case[GAPPY.observed], 5, chosen.random[0][1]
    exposure, experiment = observed_exposure(GAPPY, 7), experiment_exposure(GAPPY, 4, 7, 7)
    fixed, random = exposure.matrix(chosen.fixed), exposure.matrix(terms)
    identity = np.eye(len(case))

    def per_case(columns):
        return np.hstack([columns * (case == each)[:, None] for each in range(cases)])

    # (7.3) to (7.6), with one row of G for each observation.
    together = same(exposure.trend, *fixed.T)
    centring = identity - together / together.sum(axis=1)
    function = np.einsum("ra,rc->rac", random, random).reshape(len(case), -1)
    information = function.T * centring.diagonal() @ function
    form = centring * (function @ np.linalg.pinv(information, 1e-12)[0])
    assert fit.ratio.total_variance == pytest.approx(outcomes @ form @ outcomes)

    shared = [term for term in chosen.fixed if term not in terms]
    inverse = np.linalg.pinv(np.hstack([per_case(random), exposure.matrix(shared)]))
    own_effect, shared_effect = (np.diff(experiment.matrix(t), axis=0)[0] for t in (terms, shared))
    contrast = np.concatenate([np.tile(own_effect / cases, cases), shared_effect]) @ inverse
    assert fit.ratio.numerator == pytest.approx(contrast @ outcomes)

    residual = identity - per_case(fixed) @ np.linalg.pinv(per_case(fixed))
    successive = residual @ (np.eye(len(case), k=1) * same(case)) @ residual
    errors = fit.within_variance * same(case) * fit.autocorrelation ** distances(GAPPY)
    assert (residual @ errors).trace() == pytest.approx(outcomes @ residual @ outcomes)
    assert (successive @ errors).trace() == pytest.approx(
        outcomes @ successive @ outcomes, abs=1e-3
    )

    basis, scale = np.linalg.qr(random)
    own = np.linalg.pinv(per_case(basis)).reshape(cases, len(terms), -1)
    lines = (inverse @ outcomes)[: cases * len(terms)].reshape(cases, -1) @ scale.T
    values, vectors = np.linalg.eigh(np.cov(lines.T) - (own @ errors @ own.mT).mean(axis=0))
    covariance = errors + same(case) * (basis @ (vectors * values.clip(0)) @ vectors.T @ basis.T)
    product = form @ covariance
    assert fit.ratio.numerator_se**2 == pytest.approx(contrast @ covariance @ contrast)
    assert fit.ratio.df == pytest.approx(product.trace() ** 2 / (product @ product).trace())


@needs_shared
def test_hps_matches_the_published_simulation():
    rows = [row for row in reference("bc_smd_simulation") if row["statistic"].startswith("hps")]
    assert rows
    for row in rows:
        cases, sessions, phi, rho = (
            int(row["m"]),
            int(row["n"]),
            float(row["phi"]),
            float(row["rho"]),
        )
        starts = row["note"].split(":")[1].split(";")[0].split()
        panel = staggered([int(start) - 1 for start in starts], sessions)
        rng, replicates = np.random.default_rng(2), 10_000
        root = np.linalg.cholesky(rho + (1 - rho) * phi ** distances(panel)[:sessions, :sessions])
        outcomes = (root @ rng.normal(size=(cases, sessions, replicates))).reshape(-1, replicates)
        fit = moment_ratio(panel, MB1, outcomes + panel.treated[:, None], 0, 1, "one_way")
        g = corrected_smd(fit.ratio, "symmetric", 0.95)
        found = {"g": g.value, "variance_estimate": g.se**2, "phi_estimate": fit.autocorrelation}
        margin = 4 * np.sqrt(float(row["variance"]) * (1 / replicates + 1 / 20_000))
        mean = found[row["statistic"].removeprefix("hps_")].mean()
        assert mean == pytest.approx(float(row["mean"]), abs=margin)


@given(
    st.sampled_from(sorted(MODELS)),
    st.integers(0, 999),
    st.sampled_from([1e-6, 1, 1e6]),
    st.permutations(range(5)),
)
def test_units_origins_and_the_order_of_cases_do_not_matter(name, seed, scale, relabel):
    outcomes = noise(GAPPY, seed)
    before = moment_ratio(GAPPY, MODELS[name], outcomes, 4, 7, "one_way")
    case = np.array(relabel)[GAPPY.case]
    order = case.argsort(kind="stable")
    moved = panel_of(
        case[order], GAPPY.time[order] + 2000, GAPPY.treated[order], GAPPY.observed[order]
    )
    outcomes = (outcomes[case[GAPPY.observed].argsort(kind="stable")] + 1e6) * scale
    after = moment_ratio(moved, MODELS[name], outcomes, 2004, 2007, "one_way")
    np.testing.assert_allclose(figures(after), figures(before), rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize(
    ("panel", "name"), [(GAPPY, "MB1"), (GAPPY, "MB5"), (REVERSAL, "MB1"), (REVERSAL, "MB2")]
)
def test_batches_and_blocks_do_not_matter(panel, name, monkeypatch):
    outcomes = noise(panel, batch=4)

    def fitted(members):
        return figures(moment_ratio(panel, MODELS[name], members, 4, 7, order(panel is REVERSAL)))

    alone = np.hstack([fitted(member[:, None]) for member in outcomes.T])
    monkeypatch.setattr(moments_covariance, "_BLOCK", 20)
    np.testing.assert_allclose(fitted(outcomes), alone)


def test_moving_average_errors_are_recovered():
    panel = staggered([100, 200, 300], 400)
    shocks = np.random.default_rng(0).normal(size=(1201, 20))
    fit = moment_ratio(
        panel, replace(MB1, errors="ma1"), shocks[1:] + shocks[:-1] / 2, 0, 1, "one_way"
    )
    assert fit.autocorrelation.mean() == pytest.approx(0.4, abs=0.02)
    assert fit.within_variance.mean() == pytest.approx(1.25, abs=0.04)


def test_a_moderator_of_cases_is_averaged_over_cases():
    panel = staggered([3, 4, 5, 6], 12)
    panel = replace(panel, observed=np.arange(48) != 11, covariates={"age": panel.case // 2 + 6.0})
    age, treated = panel.covariates["age"][panel.observed], panel.treated[panel.observed]
    moderated = model((*STEP, Term(("age",)), Term(("age",), treatment=1)), STEP)
    outcomes = noise(panel) + np.outer(age * treated, [0, 1])
    numerator = moment_ratio(panel, moderated, outcomes, 3, 8, "one_way").ratio.numerator
    assert numerator[1] - numerator[0] == pytest.approx(6.5)  # Not weighted by sessions.


@pytest.mark.parametrize("name", ["MB1", "MB4"])
def test_degenerate_members_fail_alone(name):
    panel = staggered([5, 7, 9], 12)
    flat = panel.case + 0.1 * panel.treated + 1e6
    alike = np.sin(panel.time) if name == "MB4" else np.sin(panel.time) + panel.treated
    outcomes = np.column_stack([noise(panel), flat, 0 * flat, alike, flat * np.inf])
    fit = moment_ratio(panel, MODELS[name], outcomes, 4, 5, "one_way")
    assert {reason: np.flatnonzero(mask).tolist() for reason, mask in fit.failures.items()} == {
        moments.NO_WITHIN_VARIATION: [1, 2],
        moments.NO_TOTAL_VARIANCE: [3],
        moments.NOT_FINITE: [4],
    }
    assert np.isfinite(figures(fit)[:, 0]).all()
    assert np.isnan(figures(fit)[:, 1:]).all()


def test_cautions():
    panel = staggered([20, 25, 30], 50)
    wave = np.sin(2 * np.pi * panel.time / 25) + panel.case / 100
    cautions = moment_ratio(panel, MB1, wave[:, None], 0, 1, "one_way").cautions
    assert set(cautions) == {moments.NOT_STATIONARY, moments.NO_BETWEEN_VARIANCE}
    for end, beyond in [(25, False), (26, True)]:
        fit = moment_ratio(panel, MODELS["MB4"], noise(panel), 20, end, "one_way")
        assert (moments.EXTRAPOLATED in fit.cautions) == beyond


@pytest.mark.parametrize(
    ("panel", "chosen", "reason", "cases"),
    [
        (drawn("AABB"), MB1, Obstacle.ONE_CASE, ()),
        (drawn("AABB", "AAbb", "BBB"), MB1, Obstacle.MISSING_PHASE, (1, 2)),
        (drawn("AABB", "AABBA", "BBAAB", "ABaB"), MB1, Obstacle.INCOMPLETE_PAIR, (1, 2, 3)),
        (drawn("AB", "AB"), MB1, Obstacle.SHORT_SERIES, ()),
        (drawn("AB", "AB"), MODELS["MB2"], Obstacle.SHORT_SERIES, ()),
        (drawn("AAAABB", "AAAABB", "AB"), MODELS["MB5"], Obstacle.SHORT_SERIES, (2,)),
        (drawn("AABB", "    AABB"), MB1, Obstacle.NO_COMPARABLE_CASES, ()),
        (drawn("AABBBB", "AAAABB"), MODELS["MB4"], Obstacle.VARIANCE_FUNCTION, ()),
        (drawn("AAAB", "AAAAB"), MODELS["MB3"], Obstacle.EFFECT, ()),
        (GAPPY, replace(MB1, by_phase=True), Obstacle.BY_PHASE, ()),
        (GAPPY, model((LEVEL, Term(decaying=1)), (LEVEL,)), Obstacle.UNKNOWN_DECAY, ()),
        (GAPPY, replace(MB1, random=(("cluster", (LEVEL,)),)), Obstacle.NESTING, ()),
        (replace(GAPPY, case=GAPPY.case // 2), MB1, Obstacle.NESTING, (0, 1)),
    ],
)
def test_layouts_that_rule_the_estimator_out(panel, chosen, reason, cases):
    with pytest.raises(MomentLayoutError) as raised:
        moment_ratio(panel, chosen, noise(panel), 2, 5, "one_way")
    assert (raised.value.reason, raised.value.cases) == (reason, cases)
    assert str(raised.value) == reason.value
