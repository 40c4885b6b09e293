"""Every row of the reference figures for single series, through specs."""

from functools import cache
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

import sclang
from tests.language.cases import analyses, assert_matches, estimate, figures, study
from tests.running import run
from tests.shared import dataset, needs_shared, reference, settings_of

pytestmark = needs_shared

load = cache(dataset)
Z = NormalDist().inv_cdf(0.975)
COLUMNS = ["case", "time", "phase", "y"]
MODELS = ("ql_trend", "ql_serial", "gradual_effects")
OPTIONS = ("se", "sd", "variant", "denominator", "goal", "zero_rule", "bias_correct")
INDICES = {
    "summary": "mean_difference",
    "LRRd": "log_response_ratio",
    "LRRi": "log_response_ratio",
    "LOR": "log_odds_ratio",
    "LRM": "log_median_ratio",
    "SMD": "within_case_smd",
    "PoGO": "percent_of_goal",
}
BOUNDS = {
    "incidence_bounds": "log_incidence_ratio",
    "prevalence_bounds": "log_prevalence_ratio",
    "prevalence_odds_bounds": "log_prevalence_odds_ratio",
    "interim_bounds": "log_interim_ratio",
}


def tidy(row, settings):
    """Labels other than the two compared become C, which the specs ignore."""
    rows = load(row["dataset"], row["filter"])
    labels = rows[settings["phase"]].astype(str)
    roles = {settings.get("baseline", "0"): "A", settings["treatment"]: "B"}
    time = rows[settings["time"]] if settings.get("time") in rows else np.arange(len(rows))
    columns = {"phase": labels.map(roles).fillna("C"), "y": rows.eval(settings["outcome"])}
    return rows.assign(**{"case": rows.get("case", rows.get("Case", "only"))}, time=time, **columns)


def compared(call, data, described):
    """An undefined reference figure is a null row."""
    ignored = '; ignore = "C"' * bool((data.phase == "C").any())
    phases = f'baseline = "A"; treatment = "B"{ignored}'
    spec = study(described, f"estimate e = {call}", phases=phases)
    return sclang.compile(spec).run({"s": data[COLUMNS]}, strict=False)["s.e"]


def recording(settings):
    intervals = f", intervals = {settings['intervals']}" if "intervals" in settings else ""
    return {
        None: "latency",
        "count": "event_count(scale = count)",
        "rate": f"event_count(session = {settings.get('session_minutes')} min, scale = per_minute)",
        "proportion": f"momentary(scale = proportion{intervals})",
        "percentage": f"momentary(scale = percent{intervals})",
    }[settings.get("scale")]


def is_single(row):
    return row["measure"] not in MODELS and "pooling" not in row["settings"]


@pytest.mark.parametrize("rows", analyses(reference("case_level"), is_single))
def test_indices(rows):
    measure, settings = rows[0]["measure"], settings_of(rows[0])
    arguments = [f"{name} = {settings[name]}" for name in OPTIONS if name in settings]
    if measure in ("LRRd", "LRRi", "LOR", "LRM", "SMD"):
        arguments.append(f"toward = {'decrease' if measure == 'LRRd' else 'increase'}")
    if measure in ("LRRd", "LRRi"):
        arguments.append("of = whichever")
    call = f"{INDICES.get(measure, measure.lower().replace('-', '_'))}({', '.join(arguments)})"
    direction = settings.get("improvement", "decrease" if measure == "LRRd" else "increase")
    scale = recording(settings) if measure.startswith("L") else "score"
    data = tidy(rows[0], settings)
    result = compared(call, data, f"recording {scale}; improvement {direction}")
    found = figures(result.row()) | {row.quantity: row.estimate for row in result.rows[1:]}
    if measure == "summary":
        for phase in ("baseline", "treatment"):
            found[f"n_{phase}"] = found[f"{phase}_count"]
            found[f"mean_{phase}"] = found[f"{phase}_mean"]
            found[f"var_{phase}"] = found[f"{phase}_sd"] ** 2
    if "percent_change" in found:
        found |= figures(result.row(quantity="percent_change"), "percent_")
    assert_matches(found, rows)


def fitted(row, model, **options):
    settings = settings_of(row)
    is_log = settings["link"] == "log"
    described = (
        f"recording {'event_count(scale = count)' if is_log else 'continuous(scale = proportion)'}"
        "\nmodel serial { fixed level + treatment; errors ar1 }"
    )
    options |= {"model": model, "variance": settings["variance"]}
    arguments = ", ".join(f"{name} = {value}" for name, value in options.items())
    call = f"{'log_response_ratio' if is_log else 'log_odds_ratio'}({arguments})"
    data = tidy(row, settings)
    if model == "piecewise":
        ignoring = data[data.phase != "C"][COLUMNS]
        return estimate(call, ignoring, described, design="multiple_baseline")
    return compared(call, data, described)


def supporting(result, **names):
    return {name: result.row(quantity=quantity).estimate for name, quantity in names.items()}


def of_measure(measure):
    return analyses(reference("case_level"), lambda row: row["measure"] == measure)


@pytest.mark.parametrize("rows", of_measure("ql_trend"))
def test_trends(rows):
    follow_up = int(settings_of(rows[0])["follow_up"]) + 1
    pooled, separate, robust = (
        fitted(rows[0], "piecewise", follow_up=follow_up, **options)
        for options in ({}, {"dispersion": "separate"}, {"se": "robust"})
    )
    found = {
        "effect": pooled.estimate,
        "V_M_pooled": pooled.se**2,
        "V_M_separate": separate.se**2,
        "V_R": robust.se**2,
        **supporting(pooled, intercept="level", baseline_slope="trend", level_change="treatment"),
        **supporting(pooled, slope_change="treatment_trend", dispersion_pooled="dispersion"),
        **{row.quantity: row.estimate for row in separate.rows},
    }
    assert_matches(found, rows)


@pytest.mark.parametrize("rows", of_measure("ql_serial"))
def test_serial_dependence(rows):
    fit = fitted(rows[0], "serial", estimator=settings_of(rows[0])["estimator"])
    found = supporting(
        fit, dispersion="dispersion", sigma2="latent_variance", rho="autocorrelation"
    )
    assert_matches(found | {"effect": fit.estimate, "variance": fit.se**2}, rows)


@pytest.mark.parametrize("rows", of_measure("gradual_effects"))
def test_gradual_effects(rows):
    fit = fitted(rows[0], "gradual", follow_up=settings_of(rows[0])["m"])
    found = supporting(
        fit, intercept="level", omega="decay", dispersion="dispersion", deviance="deviance"
    )
    errors = {"se_effect": fit.se, "se_omega": fit.row(quantity="decay").se}
    assert_matches(found | errors | {"effect": fit.estimate}, rows)


@pytest.mark.parametrize(
    ("measure", "call"),
    [("LRRd", "log_prevalence_ratio"), ("LOR", "log_prevalence_odds_ratio")],
)
def test_subgroups_by_behavioural_function(measure, call):
    data = dataset("romaniuk").rename(columns={"session": "time", "outcome": "y"})
    escapes = data.case.isin(["Brooke", "Gary", "Maggie"])
    data = data.assign(phase=data.condition, function=np.where(escapes, "escape", "attention"))
    pooled = estimate(
        f"pool({call}(), subgroups = function, method = fixed) given steady",
        data[data.phase.isin(["No Choice", "Choice"])],
        """recording by measurement {
          "Percentage of session time" = continuous(scale = percent)
          "Responses per minute" = event_count(session = 5 min, scale = per_minute)
        }
        assume steady { unchanged(mean_duration); brief_events }""",
        phases='baseline = "No Choice"; treatment = "Choice"',
    )
    found = {
        f"pooled {name}": figures(pooled.row(quantity="subgroup", term=f"function[{name}]"))
        for name in ("escape", "attention")
    }
    found["pooled by function"] = supporting(pooled, Q_residual="q_within", Q_ignoring_function="q")
    rows = [r for r in reference("case_level") if r["measure"] == measure and not is_single(r)]
    assert len(rows) == 10
    for row in rows:
        assert_matches(found[row["case"]], [row])


def claims(measure, settings):
    if measure == "interim_bounds":
        return "unchanged(mean_duration), exponential(interim)"
    shortest = f"mean_duration >= {settings['mu_lower']} s, " if "mu_lower" in settings else ""
    if "p" not in settings:
        return shortest.removesuffix(", ")
    short = f"P(interim < {settings.get('active_length', 10)} s) <= {settings['p']}"
    if " if " in settings["p"]:
        short = "P(interim < 10 s) <= 15%, P(interim < 15 s) <= 25%"
    return f"{shortest}mean_duration <= {settings['mu_upper']} s, {short}"


@pytest.mark.parametrize("rows", analyses(reference("bounds"), bool))
def test_bounds(rows):
    measure, settings = rows[0]["measure"], settings_of(rows[0])
    options = [f"{name} = {settings[name]}" for name in OPTIONS if name in settings]
    call = f"{BOUNDS[measure]}({', '.join(options)})"
    if rows[0]["dataset"] == "none":
        columns = {"phase": list("AABB"), "time": range(4), "y": [0.2, 0.4] * 2, "case": "any"}
        data = pd.DataFrame(columns).assign(active_length=float(settings["active_length"]))
    else:
        data = tidy(rows[0], settings)
    if "pooling" in settings:
        call = f"pool({call}, method = fixed)"
    intervals = data["intervals"].iloc[0] if "intervals" in data else 60
    spec = study(
        "recording partial_interval(",
        f"active = seconds(active_length), intervals = {intervals}, scale = proportion)",
        f"estimate e = {call} given {claims(measure, settings)}",
    )
    row = run(spec, s=data[[*COLUMNS, "active_length"]])["s.e"].row()
    derived = {
        "half_width": (row.bound_upper - row.bound_lower) / 2,
        "se_lower": (row.bound_lower - row.ci_lower) / Z,
        "se_upper": (row.ci_upper - row.bound_upper) / Z,
        "ratio_ci_lower": np.exp(row.ci_lower),
        "ratio_ci_upper": np.exp(row.ci_upper),
    }
    assert row.estimate is None
    assert_matches(figures(row) | derived, rows)
