"""The published and metafor figures for pooling."""

import numpy as np
import pytest
from scipy import special

from sclang.estimators import case_level
from sclang.estimators.synthesis import Analysis, Effects, pool, pool_bounds
from tests.shared import dataset, needs_shared, reference

pytestmark = needs_shared

METHODS = {"fixed_effect": "fixed", "random_DL": "dersimonian_laird", "random_REML": "reml"}


def effects_of(estimates, variances, study=None, **others):
    study = np.arange(len(estimates)) if study is None else np.unique(study, return_inverse=True)[1]
    columns = (np.asarray(values, float)[:, None] for values in (estimates, variances))
    return Effects(*columns, study, **others)


def figures(estimate, prefix=""):
    names = {"estimate": "value", "p": "p_value", "lower": "bound_lower", "upper": "bound_upper"}
    names |= {name: name for name in ("se", "df", "ci_lower", "ci_upper", "se_lower", "se_upper")}
    return {prefix + quantity: getattr(estimate, name) for quantity, name in names.items()}


def check(row, found):
    expected = pytest.approx(float(row["value"]), abs=float(row["tolerance"]))
    assert found[row["quantity"]][0] == expected, (row["case"], row["quantity"])


def two_level(row):
    if row["dataset"] == "none":
        effects = effects_of(*(part.split("=")[1].split() for part in row["settings"].split(";")))
    else:
        table = dataset(row["dataset"])
        effects = effects_of(table.estimate, table.variance)
    method = METHODS[row["measure"]]
    pooled = pool(effects, Analysis(method, "model"))
    spread = pooled.heterogeneity
    return {
        **figures(pooled.average),
        **figures(pool(effects, Analysis(method, "knapp_hartung")).average, "kh_"),
        "tau2": spread.total_variance,
        "I2": spread.i_squared,
        "Q": spread.q.statistic,
        "Q_p": spread.q.p_value,
    }


def three_level(row):
    table = dataset(row["dataset"])
    direct = (table[["procedure"]] != "PIR").to_numpy(float)
    moderators = direct if "moderator" in row["settings"] else None
    effects = effects_of(table.estimate, table.variance, table.study, moderators=moderators)
    robust, index = pool(effects, Analysis()), int(row["case"] == "direct")
    model = pool(effects, Analysis(errors="model")).coefficients[index]
    # These rows have metafor's normal interval; sclang's is t, and is checked by Table 5.6.
    margin = special.ndtri(0.975) * model.se
    return {
        **figures(model),
        **figures(robust.coefficients[index], "cr2_"),
        "ci_lower": model.value - margin,
        "ci_upper": model.value + margin,
        "var_study": robust.heterogeneity.study_variance,
        "var_case": robust.heterogeneity.case_variance,
        "Q_residual": robust.heterogeneity.q_within.statistic,
    }


def phases(case):
    return [
        case_level.summarise(case.outcome[case.Phase == phase].to_numpy(float)[:, None])
        for phase in ("No Choice", "Choice")
    ]


def point(estimate):
    return estimate.value[0], estimate.se[0] ** 2


def shogren_bounds(case, model):
    """The (estimate, variance) of each end, under section 5.5.1's assumptions."""
    procedure, length = case.Recording_procedure.iloc[0], case.interval_length.iloc[0]
    number = int(model[6])
    if procedure != "PIR":
        if procedure == "EC" or number <= 2:
            return [point(case_level.log_response_ratio(*phases(case)))] * 2
        return [
            point(case_level.log_odds_ratio(*phases(case), bias_correct="unc" not in model))
        ] * 2
    if number == 4:
        found = case_level.interim_bounds(*phases(case))
    else:
        further = () if number == 1 else (60, {10: 0.15, 15: 0.25, 30: 0.5}[length])
        bounds = case_level.prevalence_odds_bounds if number == 3 else case_level.prevalence_bounds
        found = bounds(*phases(case), case_level.StreamLimits(length, 10, *further))
    return (found.bound_lower[0], found.se_lower[0] ** 2), (
        found.bound_upper[0],
        found.se_upper[0] ** 2,
    )


def table_5_6(row):
    table = dataset("shogren")
    kelly = table.Case == "Kelly"
    table.loc[kelly, "outcome"] = 1 - table.outcome[kelly]
    table.loc[kelly, "Recording_procedure"] = "PIR"
    cases = table.groupby(["Study", "Case"])
    ends = np.array([shogren_bounds(case, row["case"]) for _, case in cases])
    study = [name for (name, _), _ in cases]
    lower, upper = (effects_of(*ends[:, end].T, study) for end in (0, 1))
    model, robust = (pool_bounds(lower, upper, Analysis(errors=e)) for e in ("model", None))
    found = figures(model.average)
    for name, end in (("lower", robust.lower), ("upper", robust.upper)):
        found[f"var_study_{name}"] = end.heterogeneity.study_variance
        found[f"var_case_{name}"] = end.heterogeneity.case_variance
        found[f"I2_{name}"] = end.heterogeneity.i_squared
        found[f"cr2_se_{name}"], found[f"cr2_df_{name}"] = end.average.se, end.average.df
    if "baseline_prevalence" in row["settings"]:
        prevalence = float(row["settings"].rsplit("=", 1)[1])
        for name, limit in (("least", "ci_upper"), ("most", "ci_lower")):
            after = special.expit(special.logit(prevalence) + found[limit])
            found[f"percent_reduction_{name}"] = 100 * (1 - after / prevalence)
    return found


def test_every_row_of_the_meta_analysis_reference():
    computed = {}
    for row in reference("meta"):
        key = row["dataset"], row["measure"], row["case"], row["settings"]
        if key not in computed:
            nested = table_5_6 if row["measure"] == "three_level_bounds" else three_level
            computed[key] = (two_level if row["measure"] in METHODS else nested)(row)
        check(row, computed[key])
    assert computed


def test_a_single_studys_bounds_pool_with_normal_intervals():
    rows = reference("bounds")
    pooled_rows = [row for row in rows if "pooling=fixed" in row["settings"]]
    assert pooled_rows
    for row in pooled_rows:
        values = {}
        for other in rows:
            if (other["dataset"], other["measure"]) == (row["dataset"], row["measure"]):
                # A case's first rows have the settings of the pooled row.
                values.setdefault(other["quantity"], {}).setdefault(other["case"], other["value"])
        cases = [case for case in values["lower"] if case != "pooled"]
        lower, upper = (
            effects_of(
                [values[end][case] for case in cases],
                [float(values[f"se_{end}"][case]) ** 2 for case in cases],
                [0] * len(cases),
            )
            for end in ("lower", "upper")
        )
        found = figures(pool_bounds(lower, upper, Analysis("fixed")).average)
        check(row, found | {f"ratio_{end}": np.exp(found[end]) for end in ("ci_lower", "ci_upper")})


@pytest.mark.parametrize("measure", ["LRRd", "LOR"])
def test_subgroups_by_behavioural_function(measure):
    table = dataset("romaniuk").assign(
        Phase=lambda t: t.condition, outcome=lambda t: t.outcome / 100
    )
    names = ["Brooke", "Gary", "Maggie", "Christy", "Rick", "Riley"]
    odds = [measure == "LOR" and name != "Riley" for name in names]
    indices = [
        case_level.log_odds_ratio if each else case_level.log_response_ratio for each in odds
    ]
    cases = [
        point(index(*phases(table[table.case == name])))
        for name, index in zip(names, indices, strict=True)
    ]
    effects = effects_of(*np.transpose(cases), [0] * 6, subgroup=np.repeat([0, 1], 3))
    pooled = pool(effects, Analysis("fixed"))
    found = {
        "pooled escape": figures(pooled.subgroups[0]),
        "pooled attention": figures(pooled.subgroups[1]),
        "pooled by function": {
            "Q_residual": pooled.heterogeneity.q_within.statistic,
            "Q_ignoring_function": pooled.heterogeneity.q.statistic,
        },
    }
    rows = [r for r in reference("case_level") if r["case"] in found and r["measure"] == measure]
    assert len(rows) == 10
    for row in rows:
        check(row, found[row["case"]])
