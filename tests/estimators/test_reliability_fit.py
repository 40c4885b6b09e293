"""The observational model and its REML fit. All data built here are simulated."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

from sclang.estimators.reliability import equations
from sclang.estimators.reliability.cells import Cells
from sclang.estimators.reliability.components import Claim
from sclang.estimators.reliability.confounding import confounded_pairs, observe
from sclang.estimators.reliability.decision import reliability
from sclang.estimators.reliability.fit import fit_components
from sclang.estimators.reliability.plans import Plan
from sclang.estimators.reliability.terms import Design, Facet, ReliabilityError
from tests.shared import dataset, needs_shared, reference, settings_of

CLASSROOMS = Design(
    Facet("class"), (Facet("rater"), Facet("day"), Facet("segment", ("class", "day")))
)
TWO_WAY = Design(Facet("class"), (Facet("rater"),))
THREE_WAY = Design(Facet("class"), (Facet("rater"), Facet("day")))
STEADY = [Claim({term: 1}, "==") for term in ("rater:day", "class:rater:day", "rater:segment")]
STUDIES = {
    "classroom_ratings_simulated": (CLASSROOMS, "score", STEADY),
    "penicillin": (Design(Facet("sample"), (Facet("plate"),)), "diameter", []),
    "pastes": (Design(Facet("batch"), (Facet("cask", ("batch",)),)), "strength", []),
}


def study(name):

    design, outcome, _ = STUDIES[name]
    table = dataset(name, kind="group")
    return Cells(design, {facet: table[facet] for facet in design.names}), table[outcome]


def crossed(design, *sizes, keep=1.0, seed=0):
    rows = np.array(list(product(*map(range, sizes))))
    rows = rows[np.random.default_rng(seed).random(len(rows)) < keep]
    return dict(zip(design.names, rows.T, strict=False))


def simulate(cells, variances, seed, members=1):
    random = np.random.default_rng(seed)
    return sum(
        random.normal(0, np.sqrt(variance), (cells.count(term), members))[cells.codes(term)]
        for term, variance in variances.items()
    )


def dense_reml(model, outcome):
    """The deviance, its gradient and the expected information, from matrices over all rows."""
    patterns = [c[:, None] == c for c in map(model.cells.codes, model.fitted)]
    patterns, means = np.array(patterns, float), np.eye(model.cells.means.max() + 1)
    means = means[model.cells.means]

    def at(variances):
        covariance = np.tensordot(variances, patterns, 1)
        inverse = np.linalg.inv(covariance)
        inner = means.T @ inverse @ means
        projection = inverse - inverse @ means @ np.linalg.solve(inner, means.T @ inverse)
        residual, turned = projection @ outcome, projection @ patterns
        deviance = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(inner)[1]
        deviance += outcome @ residual + (len(means) - len(inner)) * np.log(2 * np.pi)
        gradient = np.trace(turned, axis1=1, axis2=2) - patterns @ residual @ residual
        return deviance, gradient, np.einsum("aij,bji->ab", turned, turned) / 2

    return at


def estimates(fit, field="value"):
    return np.array([getattr(estimate, field)[0] for estimate in fit.variances().values()])


@needs_shared
@pytest.mark.parametrize("name", STUDIES)
def test_fits_and_decision_studies_match_lme4(name):
    cells, outcome = study(name)
    fit = fit_components(observe(cells), outcome)
    found = {"mean": fit.mean.value, "mean_se": fit.mean.se, "reml_deviance": fit.deviance}
    for term, estimate in fit.variances().items():
        found["var_" + {"cask": "batch:cask"}.get(term, term).replace(":", "_x_")] = estimate.value
    rows = [r for r in reference("reliability") if r["dataset"] == name and r["tolerance"]]
    assert len(rows) >= 8
    for row in rows:
        if row["analysis"] == "d_study":
            pairs = settings_of(row).items()
            counts = {key.removesuffix("s"): int(n) for key, n in pairs if key != "object"}
            plan = Plan(counts, replicates=counts.pop("assays_per_cask", 1))
            relative = row["quantity"] == "g_relative"
            value = reliability(fit.components, plan, STUDIES[name][2], relative).value
        else:
            value = found[row["quantity"]]
        assert value[0] == pytest.approx(float(row["value"]), abs=float(row["tolerance"])), row


@needs_shared
def test_the_classroom_data_give_table_2():
    cells, _ = study("classroom_ratings_simulated")
    model = observe(cells)
    assert {fitted: set(terms) for fitted, terms in model.sums.items()} == {
        **{term: {term} for term in ("class", "rater", "day", "class:rater")},
        "class:day": {"class:day", "rater:day", "class:rater:day"},
        "residual": {"segment", "rater:segment"},
    }
    assert [a.term for a in model.absorbed if a.reason == "nearly"] == ["rater:day"]
    assert "12 of 1,067" in model.sentences("nearly")[0]
    greedy = ["class", "rater", "class:day", "day:rater:class"]
    assert confounded_pairs(cells, greedy) == [("class:day", "class:rater:day")]
    with pytest.raises(ReliabilityError, match="class:day and class:rater:day"):
        observe(cells, greedy)


def test_an_omitted_term_goes_to_the_coarsest_finer_one_with_a_caution():
    cells = Cells(THREE_WAY, crossed(THREE_WAY, 6, 3, 4))
    model = observe(cells, ["class", "rater", "class:day", "class:rater:day"])
    assert model.fitted == ("class", "rater", "class:day", "residual")
    assert set(model.sums["class:day"]) == {"class:day", "day"}
    assert set(model.sums["residual"]) == {"class:rater", "rater:day", "class:rater:day"}
    fit = fit_components(model, simulate(cells, {"class": 1, "residual": 1}, 0))
    result = reliability(fit.components, Plan({"rater": 2, "day": 2}))
    assert any("class:day absorbs day" in caution for caution in result.cautions)


def test_one_rater_says_nothing_of_raters():
    cells = Cells(THREE_WAY, crossed(THREE_WAY, 12, 1, 4))
    model = observe(cells)
    assert set(model.sums["class"]) == {"class", "class:rater"}
    assert [a.term for a in model.absorbed if a.reason == "mean"] == ["rater"]
    fit = fit_components(model, simulate(cells, {"class": 1, "residual": 1}, 0))
    result = reliability(fit.components, Plan({"rater": 2, "day": 2}))
    assert result.value is None and result.bound_lower == 0 < result.bound_upper
    with pytest.raises(ReliabilityError, match="too few levels of rater"):
        observe(cells, ["class", "rater"])


def test_a_term_can_be_confounded_with_a_combination():
    # Each class is rated twice, by one rater or on one day.
    rows = [(c, c % 5, c % 7) for c in range(40)]
    rows += [(c, (c + c % 2) % 5, (c + 1 - c % 2) % 7) for c in range(40)]
    cells = Cells(THREE_WAY, dict(zip(THREE_WAY.names, np.array(rows).T, strict=True)))
    joint = next(a for a in observe(cells).absorbed if a.reason == "jointly")
    assert (joint.term, joint.into) == ("class:day", {"class": 1, "class:rater": -1, "residual": 1})
    with pytest.raises(ReliabilityError, match="combination"):
        observe(cells, ["class", "class:rater", "class:day"])


@pytest.mark.parametrize("seed", range(12))
def test_unbalanced_fits_match_a_dense_oracle(seed, monkeypatch):
    if seed % 2:  # take the sparse route too
        monkeypatch.setattr(equations, "_SMALL", 0)
        monkeypatch.setattr(equations, "_FILLED", 1)
        monkeypatch.setattr(equations, "_CHUNK", 100)
    design = Design(Facet("class"), (Facet("rater"), Facet("day", fixed=seed % 3 == 0)))
    cells = Cells(design, crossed(design, 6, 3, 3, 1 + seed // 6, keep=0.7, seed=seed))
    model = observe(cells)
    outcome = simulate(cells, {"class": 1, "rater": 0.5, "class:day": 0.3, "residual": 0.5}, seed)
    fit, oracle = fit_components(model, outcome), dense_reml(model, outcome[:, 0])
    values = estimates(fit)
    deviance, gradient, information = oracle(values)
    assert fit.deviance[0] == pytest.approx(deviance, abs=1e-6)
    assert np.abs(gradient * values).max() < 1e-3 and (gradient[values == 0] > 0).all()
    rival = optimize.minimize(
        lambda v: oracle(v)[:2], values * 0 + 0.3, jac=True, bounds=[(1e-7, None)] * len(values)
    )
    assert deviance < rival.fun + 1e-6
    if not values.all():
        expected = np.sqrt(np.linalg.inv(information).diagonal())
        assert estimates(fit, "se") == pytest.approx(expected, rel=1e-3)


def test_balanced_fits_equal_the_analysis_of_variance():
    cells = Cells(TWO_WAY, crossed(TWO_WAY, 12, 5))
    outcome = simulate(cells, {"class": 2, "rater": 1, "residual": 0.5}, 1)
    table = outcome.reshape(12, 5)
    noise = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
    squares = [5 * table.mean(1).var(ddof=1), 12 * table.mean(0).var(ddof=1), (noise**2).sum() / 44]
    weights = np.array([[1 / 5, 0, -1 / 5], [0, 1 / 12, -1 / 12], [0, 0, 1]])
    fit = fit_components(observe(cells), outcome)
    assert estimates(fit) == pytest.approx(weights @ squares, rel=1e-6)
    errors = np.sqrt(weights**2 @ (2 * np.square(squares) / [11, 4, 44]))
    assert estimates(fit, "se") == pytest.approx(errors, rel=1e-3)
    # The consistency of one rating has an exact interval, from the F distribution.
    from scipy import special

    ratios = squares[0] / squares[2] / special.fdtri(11, 44, [0.975, 0.025])
    result = reliability(fit.components, Plan({"rater": 1}), relative=True)
    limits = [result.ci_lower[0], result.ci_upper[0]]
    assert limits == pytest.approx((ratios - 1) / (ratios + 4), abs=0.005)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([1e-6, 1, 1e6]))
def test_row_order_labels_and_units_do_not_matter(seed, unit):
    columns = crossed(TWO_WAY, 10, 4, 2, keep=0.7, seed=seed)
    cells = Cells(TWO_WAY, columns)
    outcome = simulate(cells, {"class": 1, "rater": 0.5, "residual": 1}, seed)
    order = np.random.default_rng(seed).permutation(cells.rows)
    renamed = Cells(TWO_WAY, {n: [f"x{9 - v}" for v in c[order]] for n, c in columns.items()})
    first = fit_components(observe(cells), outcome)
    second = fit_components(observe(renamed), (outcome[order] + 1e6) * unit)
    for field in ("value", "se", "ci_upper"):
        assert estimates(second, field) / unit**2 == pytest.approx(estimates(first, field), 1e-4)


def test_degenerate_members_fail_or_reach_zero_alone():
    cells = Cells(TWO_WAY, crossed(TWO_WAY, 8, 3))
    outcome = simulate(cells, {"class": 1, "residual": 1}, 2, members=3)
    outcome[:, 1], outcome[:, 2] = 0.1, cells.codes("class")
    fit = fit_components(observe(cells), outcome)
    result = reliability(fit.components, Plan({"rater": 1}))
    assert 0 < result.value[0] < 1 and np.isnan(result.value[1]) and result.value[2] == 1
    assert [("do not vary" in s, *failed) for s, failed in result.failures.items()] == [
        (1, 0, 1, 0)
    ]
    assert fit.variances()["class"].value[2] == pytest.approx(6, rel=1e-3)
    outcome[4, 0] = np.nan
    with pytest.raises(ReliabilityError, match="Rating 5"):
        fit_components(fit.model, outcome)


def test_bounds_from_a_fit_have_the_errors_of_the_points_that_attain_them():
    cells = Cells(CLASSROOMS, crossed(CLASSROOMS, 12, 3, 3, 2))
    model = observe(cells, ["class", "rater", "day", "class:rater", "class:day"])
    fit = fit_components(model, simulate(cells, dict.fromkeys(CLASSROOMS.terms, 1), 4))
    plan = Plan({"rater": 4, "day": 2, "segment": 6})
    bounds = reliability(fit.components, plan)
    hidden = ("segment", "class:rater:day", "rater:segment", "rater:day")
    for end, kept in (("lower", "rater:day"), ("upper", "rater:segment")):
        claims = [Claim({term: 1}, "==") for term in hidden if term != kept]
        point = reliability(fit.components, plan, claims)
        assert getattr(bounds, f"bound_{end}") == pytest.approx(point.value)
        assert getattr(bounds, f"se_{end}") == pytest.approx(point.se)
        assert getattr(bounds, f"ci_{end}") == pytest.approx(getattr(point, f"ci_{end}"))


def test_the_interval_covers_with_few_raters():
    cells = Cells(TWO_WAY, crossed(TWO_WAY, 60, 5, keep=0.8))
    outcome = simulate(cells, {"class": 1, "rater": 0.5, "residual": 0.5}, 3, members=200)
    result = reliability(fit_components(observe(cells), outcome).components, Plan({"rater": 2}))
    assert 0.91 <= np.mean((result.ci_lower < 2 / 3) & (result.ci_upper > 2 / 3)) <= 0.99


@pytest.mark.parametrize("residual", [1e-5, 1e-8, 0])
def test_very_precise_ratings_still_fit(residual):
    cells = Cells(TWO_WAY, crossed(TWO_WAY, 50, 5, keep=0.8))
    effects = {term: simulate(cells, {term: 1}, len(term) + 1) for term in ("class", "rater")}
    outcome = sum(effects.values()) + simulate(cells, {"residual": residual}, 0)
    found = estimates(fit_components(observe(cells), outcome))
    assert found[:2] == pytest.approx([np.unique(e).var(ddof=1) for e in effects.values()], 0.01)
    assert found[2] == pytest.approx(residual, rel=0.3)
