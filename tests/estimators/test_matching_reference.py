"""Every row of causal.csv on propensity scores, matching and sensitivity."""

from functools import cache

import numpy as np
import pytest

from sclang.estimators.groups.matching import (
    critical_gamma,
    matched_pairs,
    matching,
    robustness_value,
    rosenbaum_bound,
    search,
    subclassification,
    weighting,
)
from sclang.estimators.groups.matching.propensity import fit_propensity
from tests.shared import dataset, needs_shared, reference, settings_in

pytestmark = needs_shared
COVARIATES = ["age", "educ", "black", "hispan", "married", "nodegree", "re74", "re75"]
AMONG = {"ATE": "everyone", "ATT": "treated"}


@cache
def table(name):
    import pandas as pd

    frame = dataset(name, kind="group")
    frame = pd.get_dummies(frame, drop_first=True)
    return {column: frame[column].to_numpy(float) for column in frame}


def lalonde(method, **options):
    return method(table("lalonde"), "re78", "treat", COVARIATES, **options)


def flat(fit):
    """The effect under the reference's names, and the supporting values by quantity and term."""
    names = {"estimate": "value", "se": "se", "df": "df", "p": "p_value"}
    names |= {"ci_low": "ci_lower", "ci_high": "ci_upper"}
    found = {
        name: a[0] for name, own in names.items() if (a := getattr(fit.effect, own)) is not None
    }
    for (quantity, term), estimate in fit.supporting.items():
        found[quantity if term is None else f"{quantity}_{term}"] = estimate.value[0]
    return found


def ipw(given):
    fit = lalonde(weighting, among=AMONG[given["estimand"]])
    found = flat(fit)
    return {
        "estimate_normalized": found["estimate"],
        "estimate_unnormalized": found["unnormalised"],
        "se_hc0_fixed_weights": fit.supporting["fixed_weights", None].se[0],
        "se_estimated_weights": found["se"],
        "effective_n_control": found["effective_rows_control"],
    }


def propensity_model(_):
    found = flat(lalonde(weighting))
    return {
        "deviance": found["propensity_deviance"],
        "coef_intercept": found["propensity_coefficient_(intercept)"],
        **{f"coef_{name}": found[f"propensity_coefficient_{name}"] for name in COVARIATES},
    }


def balance(given):
    adjustment = given["adjustment"]
    if adjustment in ("none", "ipw_att"):
        fit = lalonde(weighting, among="treated")
    else:
        fit = lalonde(matching, among="treated", algorithm=adjustment.split("_")[0])
    when = "imbalance_before" if adjustment == "none" else "imbalance_after"
    return {f"smd_{name}": fit.supporting[when, name].value[0] for name in COVARIATES}


def subclasses(given):
    found = flat(lalonde(subclassification, among=AMONG[given["estimand"]]))
    return {name.replace("subclass_", "n_"): value for name, value in found.items()}


def match_optimal(given, algorithm="optimal"):
    fit = lalonde(matching, among="treated", algorithm=algorithm, distance=given["distance"])
    model = fit_propensity(table("lalonde"), "treat", COVARIATES)
    mean = np.average(model.score, weights=fit.weights * ~model.treated)
    found = flat(fit)
    return {**found, "n_pairs": found["matches"], "mean_propensity_matched_controls": mean}


def match_nearest(given):
    """The reference lets the order of the rows decide, so here the test imposes that order."""
    data = table("lalonde")
    outcome, treated = data["re78"], data["treat"] == 1
    matrix = np.column_stack([data[name] for name in COVARIATES])
    if given["distance"] == "propensity":
        weights = lalonde(matching, among="treated").weights[~treated]
        twins = np.unique(matrix[~treated], axis=0, return_inverse=True)[1]
        found, uses = match_optimal(given, "nearest"), np.bincount(twins, weights).round()
    else:
        pooled = sum(np.cov(matrix[arm].T) * (arm.sum() - 1) for arm in (treated, ~treated)) / 612
        points = matrix @ np.linalg.cholesky(np.linalg.inv(pooled))
        _, first, twins, places = np.unique(matrix[~treated], True, True, True, axis=0)
        pool = points[~treated][first]
        chosen = search.greedy(points[treated], pool, places)
        found = {"total_distance": np.linalg.norm(points[treated] - pool[chosen], axis=1).sum()}
        uses = np.bincount(chosen)
    controls = [outcome[~treated][twins == k][: int(count)] for k, count in enumerate(uses)]
    return {**found, "estimate": outcome[treated].mean() - np.concatenate(controls).mean()}


def pairs(_):
    data = table("lead_pairs")
    found = flat(matched_pairs({"gap": data["exposed"] - data["control"]}, "gap"))
    return {**found, "n_nonzero": found["nonzero_pairs"]}


def rosenbaum_bounds(given):
    differences = table("lead_pairs")["exposed"] - table("lead_pairs")["control"]
    if "alpha" in given:
        return {"gamma_critical": critical_gamma(differences, float(given["alpha"]))}
    test = "signed_rank" if given["zeros"] == "dropped" else "pratt"
    test = "sign" if given["test"] == "sign_exact" else test
    return {"p_upper": rosenbaum_bound(differences, float(given["gamma"]), test)}


def robustness(_):
    data = table("darfur")
    outcome, group, *covariates = data
    found = flat(robustness_value(data, outcome, group, covariates))
    return found | {
        "rv": found["robustness_value"],
        "rv_alpha": found["robustness_value_for_significance"],
    }


ANALYSES = {
    "ipw": ipw,
    "propensity_model": propensity_model,
    "balance": balance,
    "subclassification": subclasses,
    "match_nearest": match_nearest,
    "match_optimal": match_optimal,
    "matched_pairs": pairs,
    "rosenbaum_bounds": rosenbaum_bounds,
    "robustness_value": robustness,
}
ROWS = [row for row in reference("causal") if row["analysis"] in ANALYSES]


@cache
def figures(analysis, settings):
    return ANALYSES[analysis](settings_in(settings))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['analysis']}-{row['quantity']}")
def test_reference(row):
    found = figures(row["analysis"], row["settings"])[row["quantity"]]
    assert found == pytest.approx(float(row["value"]), abs=float(row["tolerance"]), rel=0)


def test_tied_controls_give_the_mean_of_the_answers_that_row_orders_give():
    fit = lalonde(matching, among="treated")
    # Three controls tie for one place, and two of the three choices give 908.20.
    assert fit.effect.value[0] == pytest.approx((894.37 + 2 * 908.20) / 3, abs=0.01)
    assert any("`black`" in caution for caution in fit.effect.cautions)


def test_a_lone_treated_row_in_a_subclass_leaves_no_error():
    effect = lalonde(subclassification).effect
    assert np.isnan(effect.se[0])
    assert any("only one row" in caution for caution in effect.cautions)
