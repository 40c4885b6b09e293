"""Every reference figure for the case-level indices and the partial-interval bounds."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest
from scipy import stats

from sclang.estimators import case_level as cl
from sclang.estimators.estimate import negate
from tests.shared import dataset, needs_shared, reference, settings_of

pytestmark = needs_shared

MODELS = {"ql_trend", "ql_serial", "gradual_effects"}
FULL_SCALE = {"proportion": 1, "percentage": 100}
Z = stats.norm.ppf(0.975)
FIELDS = {"estimate": "value", "lower": "bound_lower", "upper": "bound_upper"}
ESCAPE = ("Brooke", "Gary", "Maggie")

load = cache(dataset)


def analyses(name):
    grouped = defaultdict(list)
    for row in reference(name):
        if row["measure"] not in MODELS:
            key = (row[column] for column in ("measure", "dataset", "filter", "case", "settings"))
            grouped[tuple(key)].append(row)
    return [pytest.param(rows, id=f"{key[0]}-{key[3]}") for key, rows in grouped.items()]


def phases(table, settings):
    return [
        table.loc[table[settings["phase"]] == settings[role], [settings["outcome"]]]
        .dropna()
        .to_numpy(float)
        for role in ("baseline", "treatment")
    ]


def figures(estimate):
    return {
        name: array[0] for name, array in vars(estimate).items() if isinstance(array, np.ndarray)
    }


def truncation(settings):
    known = {"count": 1, "rate": settings.get("session_minutes", np.inf)}
    resolution = known.get(settings.get("scale"), settings.get("intervals", np.inf))
    return cl.Truncation(float(resolution), settings.get("zero_rule", "floor"))


def ratio(measure, outcomes, settings):
    full = FULL_SCALE.get(settings.get("scale"))
    against = settings.get("improvement") == ("increase" if measure == "LRRd" else "decrease")
    if full:
        outcomes = [phase / full for phase in outcomes]
        if against and measure != "LOR":
            outcomes, against = [1 - phase for phase in outcomes], False
    arguments = (*map(cl.summarise, outcomes), truncation(settings))
    bias_correct = settings["bias_correct"] == "true"
    if measure == "LOR":
        estimate = cl.log_odds_ratio(*arguments, bias_correct=bias_correct)
    else:
        estimate = cl.log_response_ratio(
            *arguments, proportions=bool(full), bias_correct=bias_correct
        )
    estimate = negate(estimate, against)
    percent = {f"percent_{name}": x for name, x in figures(cl.percent_change(estimate)).items()}
    return figures(estimate) | percent | {"percent_change": percent["percent_value"]}


def index(measure, outcomes, settings):
    if measure in ("LRRd", "LRRi", "LOR"):
        return ratio(measure, outcomes, settings)
    summaries = [cl.summarise(phase) for phase in outcomes]
    decrease = settings.get("improvement") == "decrease"
    options = {
        key: settings[key] for key in ("se", "sd", "variant", "denominator") if key in settings
    }
    if measure == "summary":
        return {
            f"{name}_{role}": array[0]
            for role, phase in zip(("baseline", "treatment"), summaries, strict=True)
            for name, array in (("n", phase.count), ("mean", phase.mean), ("var", phase.variance))
        }
    if measure == "PoGO":
        return figures(cl.percent_of_goal(*summaries, float(settings["goal"]), **options))
    if measure == "SMD":
        options["bias_correct"] = settings["bias_correct"] == "true"
        return figures(negate(cl.within_case_smd(*summaries, **options), decrease))
    if measure == "LRM":
        return figures(negate(cl.log_median_ratio(*outcomes), decrease))
    overlap = getattr(cl, measure.lower().replace("-", "_"))
    estimate = overlap(*(-phase if decrease else phase for phase in outcomes), **options)
    return figures(estimate) | {"baseline_slope": cl.baseline_slope(outcomes[0])[0]}


def fixed_effect(values, errors):
    values, weights = np.array(values), np.array(errors) ** -2.0
    mean = np.average(values, weights=weights)
    return mean, weights.sum() ** -0.5, (weights * (values - mean) ** 2).sum()


def pooled_ratios(measure, table, settings):
    effects = {}
    for case, rows in table.groupby("case"):
        counted = case == "Riley"
        scale = {"scale": "count" if counted else "percentage"}
        effects[case] = ratio(
            "LRRd" if counted else measure, phases(rows, settings), settings | scale
        )

    def pool(cases):
        return fixed_effect(*([effects[case][name] for case in cases] for name in ("value", "se")))

    mean, se, heterogeneity = pool(effects)
    functions = [[case for case in effects if (case in ESCAPE) == side] for side in (True, False)]
    return {
        "value": mean,
        "se": se,
        "ci_lower": mean - Z * se,
        "ci_upper": mean + Z * se,
        "Q_ignoring_function": heterogeneity,
        "Q_residual": sum(pool(cases)[2] for cases in functions if cases),
    }


def bounds(measure, outcomes, settings):
    interval = float(settings["active_length"])
    share = settings.get("p", "1")
    limits = cl.StreamLimits(
        interval,
        float(settings.get("mu_lower", 0)),
        float(settings.get("mu_upper", np.inf)),
        {10: 0.15, 15: 0.25}[interval] if " if " in share else float(share),
    )
    arguments = [*map(cl.summarise, outcomes), limits, truncation(settings)]
    options = {"bias_correct": settings.get("bias_correct") == "true"}
    if measure == "interim_bounds":
        arguments.remove(limits)
    if measure == "prevalence_odds_bounds":
        assert not options.pop("bias_correct")
    found = figures(getattr(cl, measure)(*arguments, **options))
    return found | {"half_width": (found["bound_upper"] - found["bound_lower"]) / 2}


def pooled_bounds(measure, table, settings):
    cases = [
        bounds(
            measure,
            phases(rows, settings),
            settings | dict(rows[["active_length", "intervals"]].iloc[0]),
        )
        for _, rows in table.groupby("Case")
    ]
    pooled = {}
    for end, sign in (("lower", -1), ("upper", 1)):
        mean, se, _ = fixed_effect(
            *([case[f"{name}_{end}"] for case in cases] for name in ("bound", "se"))
        )
        pooled |= {f"bound_{end}": mean, f"se_{end}": se, f"ci_{end}": mean + sign * Z * se}
        pooled[f"ratio_ci_{end}"] = np.exp(pooled[f"ci_{end}"])
    return pooled


def assert_matches(found, rows):
    for row in rows:
        expected = np.nan if row["value"] == "NA" else float(row["value"])
        actual = found[FIELDS.get(row["quantity"], row["quantity"])]
        assert actual == pytest.approx(expected, abs=float(row["tolerance"]), nan_ok=True), row


@pytest.mark.parametrize("rows", analyses("case_level"))
def test_indices_match_the_reference(rows):
    first, settings = rows[0], settings_of(rows[0])
    table = load(first["dataset"], first["filter"])
    if "pooling" in settings:
        assert_matches(pooled_ratios(first["measure"], table, settings), rows)
    else:
        assert_matches(index(first["measure"], phases(table, settings), settings), rows)


@pytest.mark.parametrize("rows", analyses("bounds"))
def test_bounds_match_the_reference(rows):
    first, settings = rows[0], settings_of(rows[0])
    if first["dataset"] == "none":
        any_phase = np.array([[0.2], [0.4]])
        found = bounds(first["measure"], [any_phase, any_phase], settings)
    elif "pooling" in settings:
        found = pooled_bounds(first["measure"], load(first["dataset"]), settings)
    else:
        table = load(first["dataset"], first["filter"])
        found = bounds(first["measure"], phases(table, settings), settings)
    assert_matches(found, rows)
