"""Every likelihood row of the reference figures, at the level of the estimators."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from sclang.estimators.between_case import likelihood
from sclang.estimators.between_case.comparison import likelihood_ratio
from sclang.estimators.between_case.effect_size import corrected_smd
from sclang.estimators.between_case.terms import HierarchicalModel, Term
from sclang.estimators.panel import Panel
from tests.shared import dataset, needs_shared, reference

pytestmark = needs_shared

TERMS = {
    "1": Term(),
    "trt": Term(treatment=1),
    "time": Term(trend=1),
    "trt_time": Term(treatment_trend=1),
    "trt_decay": Term(decaying=1),
}
NAMES = {term: name for name, term in TERMS.items()}
ANALYSIS = ("dataset", "filter", "model", "method", "fixed", "random", "errors", "A", "B")
ROWS = [row for row in reference("bc_smd") if row["method"].startswith("reml")]
ANALYSES = [list(rows) for _, rows in groupby(ROWS, lambda row: [row[key] for key in ANALYSIS])]
COLUMNS = r"outcome=(\w+), time=(\w+), phase=(\w+) \(baseline='\w+', treatment='(\w+)'\)"


def load(row):
    notes = (other["note"] for other in ROWS if other["dataset"] == row["dataset"])
    outcome, time, phase, label = re.search(COLUMNS, next(notes)).groups()
    table = dataset(row["dataset"], row["filter"])
    table = table.assign(y=table[outcome], t=table[time], treated=table[phase] == label)
    if "classroom" in row["fixed"]:
        table = on_classroom_schedule(table)
    table = table.assign(group=table.get("group", 0), series=table.get("series", 0))
    table = table.sort_values(["group", "case", "series", "t"])
    units = [table.groupby(["group", "case", "series"][:depth]).ngroup() for depth in (1, 2, 3)]
    columns = (*units, table.t.astype(float), table.treated, table.y.notna())
    return Panel(*(column.to_numpy() for column in columns)), table.y.dropna().to_numpy(float)[
        :, None
    ]


def on_classroom_schedule(table):
    """Every occasion, with the treatment that the classroom had whether the case came or not."""
    occasions = table[["case"]].drop_duplicates().merge(table[["t"]].drop_duplicates(), "cross")
    table = occasions.merge(table[["case", "t", "y"]], "left")
    first = table.t.between(9, 14) | (table.t >= 23)
    second = table.t.between(11, 16) | (table.t >= 24)
    return table.assign(treated=first.where(table.case.str.contains("A"), second))


def model_of(row):
    def terms(text):
        return tuple(TERMS[name] for name in re.sub(r"\(.*\)", "", text).split(" + "))

    levels = (part.split(": ") for part in row["random"].replace("group", "cluster").split("; "))
    decay = re.search(r"omega=([\d.]+)", row["fixed"])
    return HierarchicalModel(
        fixed=terms(row["fixed"]),
        random=tuple((level, terms(text)) for level, text in levels),
        errors=row["errors"].split("+")[0],
        by_phase="phase_variances" in row["errors"],
        decay=decay and float(decay[1]),
    )


def effect_sizes(ratio):
    symmetric, noncentral = (
        corrected_smd(ratio, kind, 0.95) for kind in ("symmetric", "noncentral")
    )
    return {
        "g": symmetric.value,
        "se": symmetric.se,
        "df": ratio.df,
        "delta": ratio.delta,
        "kappa": ratio.kappa,
        "numerator": ratio.numerator,
        "numerator_se": ratio.numerator_se,
        "ci_lower_symmetric": symmetric.ci_lower,
        "ci_upper_symmetric": symmetric.ci_upper,
        "ci_lower_noncentral": noncentral.ci_lower,
        "ci_upper_noncentral": noncentral.ci_upper,
    }


def supporting(fit, start, end):
    parts = likelihood.variance_components(fit, end, "expected")
    estimates = {
        "sigma2": parts.error,
        "sigma2_treatment": parts.treated_error,
        "phi": parts.autocorrelation,
        "ma_theta": parts.moving_average,
        "total_var": parts.total,
        "treated_total_var": likelihood.treated_total_variance(fit, start, end, "expected"),
    }
    for term, estimate in likelihood.coefficients(fit, end).items():
        estimates[f"beta[{NAMES[term]}]"] = estimate
    for (level, first, second), estimate in parts.random.items():
        place = f"{level.replace('cluster', 'group')}:{NAMES[first]}"
        estimates[f"var[{place}]" if first == second else f"cov[{place},{NAMES[second]}]"] = (
            estimate
        )
    found = {"loglik": fit.log_likelihood, "aic": fit.aic, "omega": fit.decay}
    for name, estimate in estimates.items():
        if estimate:
            found |= {name: estimate.value, f"{name}_se": estimate.se}
    return found


def answers(row):
    panel, outcomes = load(row)
    model = model_of(row)
    start, end = float(row["A"] or 0), float(row["B"] or 1)
    fit = likelihood.fit_hierarchical(panel, model, outcomes)
    if " vs " in row["model"]:
        smaller = replace(model, random=(("case", model.random[0][1][:-1]),))
        test, _ = likelihood_ratio(likelihood.fit_hierarchical(panel, smaller, outcomes), fit)
        return fit, {"lrt_statistic": test.value, "lrt_p": test.p_value}
    if row["method"] == "reml_twice_adjusted":
        ratio, xi = likelihood.twice_adjusted(fit, start, end)
        return fit, effect_sizes(ratio) | {"xi": xi}
    information = "average" if "average" in row["method"] else "expected"
    found = effect_sizes(likelihood.smd_ratio(fit, start, end, information))
    found |= supporting(fit, start, end) | {"n_obs": [len(outcomes)]}
    for side, decay in zip(("lower", "upper"), fit.decay_interval(0.95) or (), strict=False):
        refit = likelihood.fit_hierarchical(panel, replace(model, decay=decay[0]), outcomes)
        g = effect_sizes(likelihood.smd_ratio(refit, start, end, information))["g"]
        found |= {f"omega_ci_{side}": decay, f"g_at_omega_ci_{side}": g}
    return fit, found


@pytest.mark.parametrize(
    "rows",
    ANALYSES,
    ids=lambda rows: "-".join(rows[0][key] for key in ("dataset", "model", "method")),
)
def test_reference_figures(rows):
    fit, found = answers(rows[0])
    wrong = {
        row["quantity"]: (found[row["quantity"]][0], row["value"])
        for row in rows
        if not abs(found[row["quantity"]][0] - float(row["value"])) <= float(row["tolerance"])
    }
    assert not wrong
    if " optimum" in rows[0]["note"]:
        assert fit.boundary[0] == ("boundary optimum" in rows[0]["note"])


def test_the_maximum_with_autocorrelation_near_one_is_found():
    table = dataset("../as_saved/krupp").dropna().sort_values(["Case", "Session"])
    case = table.groupby("Case").ngroup().to_numpy()
    treated = (table.Condition == "Intervention").to_numpy()
    panel = Panel(
        0 * case, case, case, table.Session.to_numpy(float), treated, np.ones_like(treated)
    )
    model = HierarchicalModel((TERMS["1"], TERMS["trt"]), (("case", (TERMS["1"],)),), "ar1")
    fit = likelihood.fit_hierarchical(panel, model, table.Outcome.to_numpy()[:, None])
    g = effect_sizes(likelihood.smd_ratio(fit, 0, 1, "expected"))["g"]
    assert g == pytest.approx(0.068, abs=0.003)
