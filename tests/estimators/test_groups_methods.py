"""What the reference figures do not reach: errors, probes and refusals. Data are simulated."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from sclang.estimators.groups import (
    compliance,
    instruments,
    multilevel,
    over_time,
    regression,
    structural,
)
from sclang.estimators.groups import standardized as smd
from sclang.estimators.groups.compliance_bounds import effect_bounds
from sclang.estimators.groups.dose_response import dose_response
from sclang.estimators.groups.inputs import Inference
from sclang.estimators.groups.least_squares import least_squares
from sclang.estimators.groups.mediation import mediation
from sclang.estimators.groups.moderation import conditional_effect, moderation
from sclang.estimators.groups.paths import cross_lagged, path_model
from sclang.estimators.groups.random_effects import random_effects
from sclang.estimators.groups.result import GroupError
from sclang.estimators.groups.two_groups import adjusted_difference, difference_in_means

ADJUSTMENTS = ["none", "gain", "ancova", "reliability_corrected", "validity_corrected", "belson"]


def trial(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    true, w, z, hidden, a, b, c, d = rng.normal(size=(8, rows))
    row = np.arange(rows)
    g, school = ((row + row // 2 % 2) % 2).astype(float), row // 6
    m = g + z + 0.5 * w + hidden + c
    y = 0.5 * g + true + 0.5 * m + hidden + d * (1 + g) + rng.normal(size=rows)[school]
    return {
        **{"y": y, "g": g, "m": m, "w": w, "z": z, "x": true + a / 2, "again": true + b / 2},
        **{"school": school, "person": row // 2, "period": row % 2, "arm": row // 2 % 2},
        "took": 1.0 * (3 * g + hidden > 1.5),
        "passed": 1.0 * (y > 0.5),
    }


def mediate(data, **options):
    return mediation(data, "y", "g", "m", ["w"], rng=np.random.default_rng(1), **options)


PATHS = {"m": ["g", "w"], "y": ["g", "m"]}
SYSTEM = {"y": ["m", "x"], "m": ["y", "z"]}
METHODS = {
    "slope": lambda d, **o: regression.slope(d, "y", "x", ["w"], standardized=True, **o),
    "partial": lambda d, **o: regression.partial_correlation(d, "y", "x", ["w"], **o),
    "true scores": lambda d, **o: regression.errors_in_variables(
        d, "y", "x", ["w"], reliability={"x": "again", "w": 0.9}, **o
    ),
    "means": lambda d, **o: difference_in_means(d, "y", "g", **o),
    **{
        name: lambda d, name=name, **o: adjusted_difference(
            d, "y", "g", "x", ["w"], adjust=name, reliability=0.8, **o
        )
        for name in ADJUSTMENTS
    },
    "lines": lambda d, **o: conditional_effect(d, "y", "g", "x", **o),
    "moderation": lambda d, **o: moderation(d, "y", "m", "x", **o),
    "mediation": lambda d, **o: mediate(d, resamples=50, **o),
    "paths": lambda d, **o: path_model(d, PATHS, "g", "y", **o),
    "lagged": lambda d, **o: cross_lagged(d, ("x", "y"), ("z", "m"), **o),
    "context": lambda d, **o: multilevel.contextual_slope(d, "y", "x", "school", **o),
    "groupwise": lambda d, **_: multilevel.groupwise_regression(d, "y", "x", "school"),
    "random": lambda d, **_: random_effects(d, "y", "x", "school", ["w"]),
    "2sls": lambda d, **o: instruments.two_stage_least_squares(d, "y", "m", ["z", "w"], ["x"], **o),
    "encouragement": lambda d, **o: structural.encouragement(d, "y", "g", "m", **o),
    "system": lambda d, **o: structural.simultaneous_equations(d, SYSTEM, "y", **o),
    "protocol": lambda d, **o: compliance.per_protocol(d, "y", "g", "took", **o),
    "compliers": lambda d, **o: compliance.complier_effect(d, "y", "g", "took", **o),
    "dose": lambda d, **o: dose_response(d, "y", "g", "m", **o),
    "bounds": lambda d, **o: effect_bounds(d, "passed", "g", "took", **o),
    "did": lambda d, **o: over_time.difference_in_differences(
        d, "y", "arm", "period", unit="person", **o
    ),
    "crossover": lambda d, **o: over_time.crossover(d, "y", "g", "period", "person", **o),
    "g": lambda d, **o: smd.standardized_difference(d, "y", "g", **o),
}


def said(estimate):
    return " ".join(estimate.cautions)


@pytest.mark.parametrize("name", METHODS)
@settings(max_examples=4, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000), unit=st.sampled_from([1e-6, 1e6]))
def test_row_order_labels_and_units_do_not_matter(name, seed, unit):
    data = trial(seed=seed)
    order = np.random.default_rng(seed).permutation(120)
    other = {key: column[order] for key, column in data.items()}
    other |= {key: np.char.add("id", other[key].astype(str)) for key in ("school", "person")}
    other |= {key: (other[key] + 1000) * unit for key in ("y", "x", "again")}
    first, second = METHODS[name](data).effect, METHODS[name](other).effect
    scale = 1 if name == "bounds" else second.value / first.value
    assert np.isclose(scale, [1, unit, 1 / unit], rtol=1e-5, atol=0).any()
    assert second.ci_lower / scale == pytest.approx(first.ci_lower, rel=1e-4)
    assert second.ci_upper / scale == pytest.approx(first.ci_upper, rel=1e-4)


@pytest.mark.parametrize("name", METHODS)
def test_tiny_coarse_data_get_an_answer_or_a_refusal(name):
    answered = 0
    for seed in range(6 if name == "random" else 40):
        data = trial([4, 6, 8, 12, 24][seed % 5], seed)
        data |= {key: np.round(data[key] / 2) for key in ("y", "x", "w", "z", "m", "again")}
        inference = Inference(
            ["hc2", "classical", "hc1"][seed % 3], [None, "school"][seed % 4 == 3]
        )
        try:
            fit = METHODS[name](data, inference=inference)
        except GroupError as error:
            assert ". " in str(error)
            continue
        answered += 1
        assert np.isfinite(fit.effect.bound_lower if name == "bounds" else fit.effect.value).all()
    assert answered


@pytest.mark.parametrize(
    "name",
    ["slope", "partial", "true scores", "reliability_corrected", "validity_corrected", "paths"],
)
def test_delta_method_errors_agree_with_the_jackknife(name):
    data, blocks = trial(3000), np.arange(3000) % 100
    left_out = [
        METHODS[name]({key: column[blocks != block] for key, column in data.items()}).effect.value
        for block in range(100)
    ]
    found = METHODS[name](data | {"block": blocks}, inference=Inference("hc3", "block"))
    assert found.effect.se[0] == pytest.approx(np.std(left_out) * 99**0.5, rel=0.01)


def test_a_second_measurement_recovers_the_true_slope():
    fits = [METHODS["true scores"](trial(500, seed)) for seed in range(400)]
    assert np.mean([fit.supporting["reliability", "x"].value for fit in fits]) == pytest.approx(
        0.8, abs=0.01
    )
    assert 0.92 < np.mean([fit.effect.ci_lower < 1 < fit.effect.ci_upper for fit in fits]) < 0.98


def test_simpsons_reversal_and_lords_paradox_are_named():
    data = trial()
    data["x"] = data["x"] + 4 * data["g"]
    data["y"] = 6 * data["g"] - data["x"] + data["w"] / 5
    assert "Simpson" in said(regression.slope(data, "y", "x", ["g"]).effect)
    assert not regression.slope(trial(), "y", "x", ["g"]).effect.cautions
    assert "Lord" in said(adjusted_difference(data, "y", "g", "x").effect)


def test_the_test_is_at_its_level_on_a_robust_boundary():
    data = trial(400)
    data["y"] = data["y"] + data["g"] * data["x"]
    for name in ("lower_boundary", "upper_boundary"):
        point = conditional_effect(data, "y", "g", "x").supporting[name, None].value[0]
        there = conditional_effect(data, "y", "g", "x", at=point)
        assert there.effect.p_value[0] == pytest.approx(0.05)
    assert "extrapolates" in said(conditional_effect(data, "y", "g", "x", at=50).effect)


def test_the_bootstrap_refits_resampled_clusters():
    data, rng, draws = trial(), np.random.default_rng(1), []
    for picks in rng.integers(20, size=(100, 20)):
        rows = (6 * picks[:, None] + np.arange(6)).ravel()
        again = {key: column[rows] for key, column in data.items()}
        draws.append(mediate(again, resamples=0).effect.value[0])
    effect = mediate(data, resamples=100, inference=Inference(cluster="school")).effect
    assert [*effect.ci_lower, *effect.ci_upper] == pytest.approx(np.quantile(draws, [0.025, 0.975]))


def test_a_missing_arrow_is_detected_and_the_parts_add_up():
    fit = path_model(trial(600), {"m": ["g", "w"], "y": ["g", "x"]}, "g", "y")
    parts = [e.value[0] for (name, _), e in fit.supporting.items() if name == "correlation_part"]
    assert sum(parts) == pytest.approx(fit.supporting["correlation", None].value[0])
    assert fit.supporting["model_fit", None].df == 3
    assert "contradict" in said(fit.effect)


@pytest.mark.parametrize("cluster", [None, "school"])
@pytest.mark.parametrize("tools", [["z"], ["z", "w"], ["x"], ["x", "again"]])
def test_the_robust_anderson_rubin_set_inverts_its_test(tools, cluster):
    data = trial(240, 4)
    fit = instruments.two_stage_least_squares(
        data, "y", "m", tools, inference=Inference(cluster=cluster)
    )
    found = fit.supporting["anderson_rubin", None]
    gap = [e.value[0] for (name, _), e in fit.supporting.items() if name.startswith("excluded")]
    ends = [end for end in (*found.ci_lower, *found.ci_upper, *gap) if np.isfinite(end)]
    assert len(ends) == 2
    for end in ends:
        columns = {name: data[name] for name in tools}
        again = least_squares(data["y"] - end * data["m"], columns, cluster=data.get(cluster))
        assert again.f_test(tools).p_value[0] == pytest.approx(0.05)
    # `z` is a middling instrument and `x` a weak one.
    assert (fit.effect.ci_upper == found.ci_upper) == (tools != ["z", "w"])
    assert ("too narrow" in said(fit.effect)) == (tools == ["z", "w"])


def test_hansens_j_is_the_least_value_of_the_two_step_criterion():
    data = trial(400)
    fit = instruments.two_stage_least_squares(data, "y", "m", ["z", "x"])
    ones = np.ones(400)
    tools, terms = np.array([ones, data["z"], data["x"]]), np.array([ones, data["m"]]).T
    start = [fit.supporting["coefficient", "(intercept)"].value[0], fit.effect.value[0]]
    root = np.linalg.cholesky(tools * (data["y"] - terms @ start) ** 2 @ tools.T)
    whitened = np.linalg.solve(root, tools)
    least = np.linalg.lstsq(whitened @ terms, whitened @ data["y"])[1]
    assert fit.supporting["hansen_j", None].value == pytest.approx(least)
    assert "disagree" in said(fit.effect)


def test_a_direct_effect_of_the_whole_leaves_the_dose_none():
    data = trial()
    whole = METHODS["encouragement"](data).supporting["direct_effect_to_nullify", None].value[0]
    assert METHODS["encouragement"](data, direct_effect=whole).effect.value == pytest.approx([0])


def test_perfect_compliance_gives_the_intention_to_treat():
    data = trial()
    data["took"] = data["g"].copy()
    found, offered = METHODS["compliers"](data).effect, METHODS["means"](data).effect
    assert (found.value, found.se) == (pytest.approx(offered.value), pytest.approx(offered.se))


@pytest.mark.parametrize("seed", range(25))
def test_balke_pearl_bounds_solve_the_linear_program(seed):
    types = np.array(list(product((0, 1), repeat=4)))  # Taken by arm, then outcome by taken.
    rng = np.random.default_rng(seed)
    people = types[rng.choice(16, size=200, p=rng.dirichlet(np.full(16, 0.2)))]
    arm, everyone = np.repeat([0, 1], 200), np.tile(people, (2, 1))
    took = everyone[np.arange(400), arm]
    passed = everyone[np.arange(400), 2 + took]
    cells = list(product((0, 1), repeat=3))
    rules = [(types[:, z] == d) & (types[:, 2 + d] == y) for z, d, y in cells]
    shares = [((arm == z) & (took == d) & (passed == y)).sum() / 200 for z, d, y in cells]
    gain = types[:, 3] - types[:, 2]
    ends = [s * optimize.linprog(s * gain, A_eq=rules, b_eq=shares).fun for s in (1, -1)]
    effect = METHODS["bounds"]({"passed": passed, "g": arm, "took": took}).effect
    assert [*effect.bound_lower, *effect.bound_upper] == pytest.approx(ends, abs=1e-9)


def test_dose_response_allows_for_easier_compliance_with_the_placebo():
    rng, g, covered = np.random.default_rng(2), np.arange(400) % 2, []
    for would, noise in zip(rng.uniform(size=(600, 400)), rng.normal(size=(600, 400)), strict=True):
        y = 6 * would + 2 * g * would + noise
        fit = METHODS["dose"]({"y": y, "g": g, "m": np.where(g, would, would**0.5)})
        zero = fit.supporting["effect_at", "zero"]
        covered.append([fit.effect.ci_lower < 2 < fit.effect.ci_upper, zero.p_value > 0.05])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.025)


def test_whole_weights_act_as_repeated_rows():
    data = trial() | {"times": np.arange(120) // 2 % 3}
    repeated = {key: np.repeat(column, data["times"]) for key, column in data.items()}
    plain = {"inference": Inference("hc0")}
    weighted = METHODS["did"](data, weights="times", **plain).effect
    assert weighted.ci_upper == pytest.approx(METHODS["did"](repeated, **plain).effect.ci_upper)


def test_diverging_trends_before_are_reported():
    data = trial(600)
    time, arm = np.arange(600) % 6, data["school"] % 2
    data |= {"time": time, "arm": arm, "after": time > 3, "y": data["y"] + 2 * arm * time}
    fit = over_time.difference_in_differences(data, "y", "arm", "after", unit="school", time="time")
    assert "parallel trends" in said(fit.effect)


def test_a_unit_that_drops_out_of_a_crossover_is_counted():
    data = trial()
    fit = METHODS["crossover"]({key: column[1:] for key, column in data.items()})
    rest = METHODS["crossover"]({key: column[2:] for key, column in data.items()})
    assert fit.effect.value == rest.effect.value
    assert fit.supporting["n", "left_out"].value == 1


def test_very_unequal_clusters_match_statsmodels():
    import statsmodels.api as sm

    data = trial(600)
    data["school"] = np.minimum(data["school"], 50)
    fit = METHODS["random"](data)
    terms = sm.add_constant(np.column_stack([data["x"], data["w"]]))
    oracle = sm.MixedLM(data["y"], terms, data["school"]).fit(method="powell", ftol=1e-12)
    assert fit.supporting["reml_deviance", None].value[0] == pytest.approx(-2 * oracle.llf)
    assert fit.effect.value[0] == pytest.approx(oracle.params[1], rel=1e-4)


@pytest.mark.parametrize("se", ["hc2", "classical"])
def test_g_is_the_same_from_rows_and_from_summaries(se):
    data = {key: column[3:] for key, column in trial().items()}
    groups = [data["y"][data["g"] == code] for code in (1, 0)]
    summaries = [smd.Summary(y.mean(), y.std(ddof=1), len(y)) for y in groups]
    reported = smd.standardized_from_summaries(*summaries, se=se).effect
    assert METHODS["g"](data, inference=Inference(se)).effect.se == pytest.approx(reported.se)
    d = stats.ttest_ind(*groups).statistic * (1 / 58 + 1 / 59) ** 0.5
    assert reported.value[0] == pytest.approx(d * (1 - 3 / (4 * 115 - 1)))


def test_clustered_g_has_the_df_of_hedges_2007():
    data = trial()
    data["g"] = data["school"] % 2
    fit = METHODS["g"](data, inference=Inference(cluster="school"))
    y = data["y"].reshape(10, 2, 6)
    within = y.var(axis=2, ddof=1).mean()
    between = y.mean(axis=2).var(axis=0, ddof=1).mean() - within / 6
    assert fit.supporting["sd", None].value[0] ** 2 == pytest.approx(within + between)
    rho = between / (within + between)
    df = (118 - 10 * rho) ** 2 / (118 * (1 - rho) ** 2 + 648 * rho**2 + 216 * rho * (1 - rho))
    correction = fit.effect.value / fit.supporting["uncorrected", None].value
    assert correction[0] == pytest.approx(1 - 3 / (4 * df - 1))
    assert fit.effect.df[0] == pytest.approx(18)


def test_an_empty_cell_gets_a_noted_continuity_correction():
    fit = smd.standardized_from_events(smd.Events(0, 10), smd.Events(5, 10))
    assert fit.effect.value[0] == pytest.approx(np.log(0.5 / 10.5) * 3**0.5 / np.pi)
    assert "continuity" in said(fit.effect)


@pytest.mark.parametrize(
    ("treated", "message"),
    [
        ((1, -1, 9), "`sd` -1"),
        ((1, 0, 9), "`sd` 0"),
        ((1, 1, 9.5), "`n` 9.5"),
        ((1, 1, 1), "`n` 1"),
    ],
)
def test_impossible_summaries_are_refused(treated, message):
    with pytest.raises(GroupError, match=message):
        smd.standardized_from_summaries(smd.Summary(*treated), smd.Summary(0, 0, 9))


def test_more_events_than_people_are_refused():
    with pytest.raises(GroupError, match="11 `events`"):
        smd.standardized_from_events(smd.Events(11, 10), smd.Events(5, 10))


@pytest.mark.parametrize(
    ("name", "column", "change", "message"),
    [
        *(
            (name, "g", lambda d: 0 * d["g"], "`g` has no treated rows")
            for name in ("means", "belson", "lines", "mediation", "compliers", "bounds", "g")
        ),
        ("ancova", "w", lambda d: 2 * d["x"], "`w` is collinear with `x`"),
        ("random", "w", lambda d: 2 * d["x"], "`w` is collinear with `x`"),
        ("2sls", "w", lambda d: d["z"] + d["x"], "`w` is collinear with `x` and `z`"),
        ("reliability_corrected", "w", lambda d: d["x"] + d["z"] / 9, "`x` is too low"),
        ("means", "y", lambda d: np.where(d["g"], np.nan, 1), "`y` has missing"),
        ("means", "g", lambda d: d["g"] + 1, "`g` has values other than 0 and 1"),
        ("context", "x", lambda d: d["school"] / 7, "`x` does not vary within"),
        ("compliers", "took", lambda d: d["arm"], "`took` does not change with `g`"),
        ("bounds", "passed", lambda d: d["y"], "`passed` is not 0 or 1"),
        ("dose", "m", lambda d: d["m"] * d["g"], "`m` does not vary in the control arm"),
        ("did", "period", lambda d: d["period"] * d["arm"], "no rows for control after"),
        ("crossover", "g", lambda d: d["period"], "Both orders of `g`"),
        ("crossover", "person", lambda d: d["school"], "`person` 0 has several rows"),
        ("g", "y", lambda d: d["g"] / 3, "`y` does not vary within"),
    ],
)
def test_refusals_name_the_columns(name, column, change, message):
    data = trial()
    with pytest.raises(GroupError, match=message):
        METHODS[name](data | {column: change(data)})


def test_bounds_that_cross_refute_exclusion():
    data = trial()
    data |= {"passed": data["g"], "took": np.zeros(120)}
    with pytest.raises(GroupError, match="bounds cross"):
        METHODS["bounds"](data)
    assert METHODS["bounds"](data, exclusion=False).effect.bound_lower == pytest.approx([-0.5])


def test_models_that_cannot_be_identified_are_refused():
    with pytest.raises(GroupError, match="form a loop"):
        path_model(trial(), SYSTEM, "m", "y")
    with pytest.raises(GroupError, match="`m` has no instrument"):
        structural.simultaneous_equations(trial(), {"y": ["m", "z"], "m": ["y", "z"]}, "y")
    with pytest.raises(GroupError, match="`x` is given two roles"):
        regression.slope(trial(), "y", "x", ["x"])
