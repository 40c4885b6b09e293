"""Every figure of causal.csv outside discontinuity and matching, at its own tolerance."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest

from sclang.estimators.groups import (
    compliance,
    instruments,
    moderation,
    multilevel,
    over_time,
    paths,
    regression,
    structural,
    two_groups,
)
from sclang.estimators.groups.compliance_bounds import effect_bounds
from sclang.estimators.groups.inputs import Inference
from sclang.estimators.groups.mediation import mediation
from sclang.estimators.groups.random_effects import random_effects
from tests.shared import dataset, needs_shared, reference, settings_in

pytestmark = needs_shared

CLASSICAL = {"inference": Inference("classical")}
HC0, HC1 = {"inference": Inference("hc0")}, {"inference": Inference("hc1")}
ELSEWHERE = {"senate", "mortgages", "lead_pairs", "darfur", "lalonde"}

CASES = defaultdict(list)
for row in reference("causal"):
    if row["dataset"] not in ELSEWHERE or row["analysis"] == "difference_in_means":
        CASES[row["dataset"], row["analysis"], row["settings"]].append(row)


@cache
def table(name):

    frame = dataset(name, kind="group")
    return {column: frame[column].to_numpy() for column in frame}


def two_arms(data, settings):
    kept = np.isin(data["group"], [settings["treated"], settings["control"]])
    data = {name: column[kept] for name, column in data.items()}
    return data | {"group": data["group"] == settings["treated"]}


def spread(estimate, name=None):
    """An estimate's fields under the reference file's names."""
    fields = {"se": "se", "df": "df", "p": "p_value", "ci_low": "ci_lower", "ci_high": "ci_upper"}
    found = {f"{name}_{k}" if name else k: getattr(estimate, v) for k, v in fields.items()}
    return found | {name or "estimate": estimate.value}


def figures(fit, /, **renamed):
    found = spread(fit.effect)
    for (quantity, term), estimate in fit.supporting.items():
        found |= spread(estimate, quantity if term is None else f"{quantity}_{term}")
    return found | {new: found[old] for new, old in renamed.items()}


def difference_in_means(data, s):
    data, group = (data, s["treatment"]) if "treatment" in s else (two_arms(data, s), "group")
    options = CLASSICAL if s["variance"] == "pooled" else {}
    return figures(two_groups.difference_in_means(data, s["outcome"], group, **options))


def adjustment(data, s):
    def fit(**options):
        total = "total_sample" in s.values()
        return two_groups.adjusted_difference(
            *(two_arms(data, s), "post", "group", "pre"),
            adjust=s["method"],
            reliability=float(s.get("reliability", 1)),
            population="total_sample" if total else "within_group",
            **options,
        )

    found = figures(fit(**CLASSICAL), pre_difference="pretest_difference")
    return found | {"se_hc2": fit().effect.se, "r": found.get("correlation")}


def nonparallel_lines(data, s):
    at = s.get("at", "grand_mean").replace("grand", "overall")
    fit = moderation.conditional_effect(
        two_arms(data, s), "post", "group", "pre", at=at, **CLASSICAL
    )
    kind = "simultaneous_" if s.get("simultaneous") == "true" else ""
    return figures(
        fit, x="at", boundary_low=f"{kind}lower_boundary", boundary_high=f"{kind}upper_boundary"
    )


def regression_band(data, s):
    own = {name: column[data["group"] == s["group"]] for name, column in data.items()}
    f = figures(moderation.fitted_line(own, "post", "pre", at=90, **CLASSICAL), fit="estimate")
    return f | {
        "half_width_pointwise": f["ci_high"] - f["fit"],
        "half_width_working_hotelling": f["simultaneous_ci_high"] - f["fit"],
    }


def errors_in_variables(data, s):
    given = {key.split("_")[1]: float(value) for key, value in s.items() if key != "model"}
    fit = regression.errors_in_variables(data, "lwage", "educ", list(given)[1:], reliability=given)
    found = figures(fit, slope_ols="uncorrected_slope_educ", slope_corrected="estimate")
    for name in given:
        found[f"{name}_ols"] = found[f"uncorrected_slope_{name}"]
        found[f"{name}_corrected"] = found[f"coefficient_{name}"]
    return found | {"intercept_corrected": found["coefficient_(intercept)"]}


def two_stage_least_squares(data, s, simultaneous=False):
    outcome, exposure, tools = s["outcome"], s["endogenous"], s["instruments"].split(", ")
    covariates = [] if s["covariates"] == "none" else s["covariates"].split(", ")

    def fit(options):
        if simultaneous:
            equations = {outcome: [exposure, *covariates], exposure: [outcome, "educ", *tools]}
            return structural.simultaneous_equations(data, equations, outcome, **options)
        return instruments.two_stage_least_squares(
            data, outcome, exposure, tools, covariates, **options
        )

    f, robust = figures(fit(CLASSICAL)), figures(fit(HC1))
    if f["first_stage_f"] < 10:
        # The reference keeps the symmetric interval, which weak instruments replace.
        from scipy import stats

        assert (f["ci_low"], f["p"]) == (f["anderson_rubin_ci_low"], f["anderson_rubin_p"])
        f["ci_low"], f["ci_high"] = stats.t.interval(0.95, f["df"], f["estimate"], f["se"])
        f["p"] = 2 * stats.t.sf(abs(f["estimate"] / f["se"]), f["df"])
    return f | {
        "se_hc0": fit(HC0).effect.se,
        "se_hc1": robust["se"],
        "first_stage_f_hc1": robust["first_stage_f_robust"],
        "ols_estimate": f["least_squares"],
        "ols_se": f["least_squares_se"],
        "ar_f_at_zero": f["anderson_rubin_f"],
        "ar_p_at_zero": f["anderson_rubin_p"],
        "ar_ci_low": f["anderson_rubin_ci_low"],
        "ar_ci_high": f["anderson_rubin_ci_high"],
        "ar_excluded_low": f.get("excluded_lower"),
        "ar_excluded_high": f.get("excluded_upper"),
        "coef_intercept": f["coefficient_(intercept)"],
        **{f"coef_{name}": f[f"coefficient_{name}"] for name in covariates},
    }


def partial_correlation(data, s):
    fit = regression.partial_correlation(data, s["y"], s["x"], [s["given"]], **CLASSICAL)
    names = {"r": "correlation", "semipartial_r": "semipartial_correlation"}
    return figures(fit, partial_r="estimate", partial_p="p", **names)


def likelihood_paths(data, equations, cause, outcome, **options):
    """Maximum likelihood errors are the classical ones without the factor n / (n - k)."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paths, "widening", lambda *_: 1.0)
        fit = paths.path_model(data, equations, cause, outcome, **CLASSICAL, **options)
    found = figures(fit, total="estimate", total_se="se")
    for child, parents in equations.items():
        for parent in parents:
            found |= spread(
                fit.supporting["coefficient", f"{parent} -> {child}"], f"{child}_on_{parent}"
            )
    return found


def mediated(data, s):
    if s["se"] == "ml_delta":
        f = likelihood_paths(
            data, {"pmi": ["cond"], "reaction": ["cond", "pmi"]}, "cond", "reaction"
        )
        return f | {"a_se": f["pmi_on_cond_se"], "b_se": f["reaction_on_pmi_se"]}
    fit = mediation(data, "reaction", "cond", "pmi", rng=np.random.default_rng(1), **CLASSICAL)
    found = figures(fit, indirect="estimate", indirect_se_sobel="se")
    found |= spread(fit.supporting["to_mediator", None], "a")
    return found | spread(fit.supporting["from_mediator", None], "b")


def equations_of(s):
    pairs = (equation.split(" ~ ") for equation in s["model"].split(", "))
    return {outcome: parents.split(" + ") for outcome, parents in pairs}


def path_model(data, s):
    scaled = s["standardized"] == "true"
    found = likelihood_paths(data, equations_of(s), "cond", "reaction", standardized=scaled)
    routes = {"importance": "importance", "pmi": "pmi", "both": "importance -> pmi"}
    names = {f"via_{k}": f"route_cond -> {v} -> reaction" for k, v in routes.items()}
    for new, old in (names | {"indirect": "indirect", "total": "total"}).items():
        found |= {f"cond_to_reaction_{new}{end}": found[old + end] for end in ("", "_se")}
    return found


def wright_decomposition(data, s):
    fit = paths.path_model(data, equations_of(s), *s["pair"].split(", "))
    parts = ("direct", "indirect", "common_cause")
    return figures(fit, **{part: f"correlation_part_{part}" for part in parts})


def encouragement(data, _):
    fit = structural.encouragement(data, "reaction", "cond", "pmi")
    return figures(fit, wald="estimate", alice_formula="estimate")


def contextual(data, _):
    def fit(options):
        return multilevel.contextual_slope(data, "math", "ses", "school", **options)

    names = {"total_minus_between": "aggregation_bias", "contextual_se_ols": "se"}
    found = figures(fit(CLASSICAL), contextual="estimate", **names)
    return found | {"contextual_se_cr1": fit(HC1).effect.se}


def mixed_model(data, s):
    index = np.unique(data["school"], return_inverse=True)[1]
    mean = (np.bincount(index, data["ses"]) / np.bincount(index))[index]
    centred, slope = data["ses"] - mean, "(1|school)" not in s["model"]
    columns = {"ses_centered": centred} if slope else {"within": data["ses"], "contextual": mean}
    if "catholic" in s["model"]:
        upper = {"ses_mean": mean, "catholic": data["catholic"]}
        columns |= upper | {f"{name}_x_ses_centered": c * centred for name, c in upper.items()}
    first, *others = columns
    fit = random_effects(data | columns, "math", first, "school", others, random_slope=slope)
    found = {}
    for name in (*columns, "(intercept)"):
        found |= spread(fit.supporting["coefficient", name], name.strip("()"))
    for name, value in figures(fit).items():
        short = name.replace("covariance", "cov").replace("variance", "var").replace(", ", "_")
        found.setdefault(short, value)
    return found


def groupwise_regression(data, _):
    fit = multilevel.groupwise_regression(data, "math", "ses", "school")
    return figures(fit, mean_slope="estimate", mean_slope_se="se", n_groups="clusters")


def noncompliance(data, _):
    roles = (data, "survived", "assigned", "received")
    found = figures(
        compliance.complier_effect(*roles, **CLASSICAL), cace="estimate", cace_se_classical="se"
    )
    for name, fit in {
        "itt": compliance.intention_to_treat(*roles[:3]),
        "as_treated": compliance.as_treated(data, "survived", "received"),
        "per_protocol": compliance.per_protocol(*roles),
    }.items():
        found |= {name: fit.effect.value, f"{name}_se_welch": fit.effect.se}
    for name, options in (("hc0", HC0), ("hc1", HC1)):
        found[f"cace_se_{name}"] = compliance.complier_effect(*roles, **options).effect.se
    return found


def bounds(data, s):
    roles = (data, s["outcome"], "assigned", "received")
    fit, found = effect_bounds(*roles), {}
    for name, estimate in {
        "balke_pearl": fit.effect,
        "manski_iv": fit.supporting["manski", None],
        "manski_no_assumption": effect_bounds(*roles, exclusion=False).effect,
    }.items():
        found |= {f"{name}_low": estimate.bound_lower, f"{name}_high": estimate.bound_upper}
    return found


def difference_in_differences(data, s):
    def fit(**options):
        return over_time.difference_in_differences(
            data, s["outcome"], s["group"], s["post"], unit=s.get("cluster"), **options
        )

    means = {
        f"mean_{arm}_{short}": f"mean_{arm} {period}"
        for arm in ("control", "treated")
        for short, period in (("pre", "before"), ("post", "after"))
    }
    scaled = fit(**HC1).effect.se
    errors = {"se_hc1": scaled, "se_cr1": scaled, "se_hc2": fit().effect.se}
    return figures(fit(**CLASSICAL), **means) | errors


def crossover(data, s):
    data = data | {"treatment": data["treatment"] == s["A"]}
    fit = over_time.crossover(data, s["outcome"], "treatment", "period", "subject", **CLASSICAL)
    return figures(fit, var_within="variance_within") | spread(fit.effect, "treatment")


def cross_lagged(data, s):
    waves = {"x1": "press60", "x2": "press65", "y1": "elections60", "y2": "elections65"}
    data = {short: data[name] for short, name in waves.items()}
    if s["se"] == "ml":
        return likelihood_paths(data, {"x2": ["x1", "y1"], "y2": ["x1", "y1"]}, "x1", "y2")
    fit = paths.cross_lagged(data, ("y1", "y2"), ("x1", "x2"), **CLASSICAL)
    found = figures(fit, r_difference="correlation_difference")
    for (quantity, term), estimate in fit.supporting.items():
        if quantity == "correlation":
            a, b = term.split(", ")
            found[f"r_{a}_{b}"] = found[f"r_{b}_{a}"] = estimate.value
        elif quantity == "coefficient":
            found |= spread(estimate, "_on_".join(reversed(term.split(" -> "))))
    return found


ALIASES = {
    "pick_a_point": nonparallel_lines,
    "johnson_neyman": nonparallel_lines,
    "wald": two_stage_least_squares,
    "simultaneous_equations": lambda data, s: two_stage_least_squares(data, s, simultaneous=True),
    "mediation": mediated,
    "compliance": noncompliance,
}


@pytest.mark.parametrize(("name", "analysis", "settings"), CASES)
def test_reference_figures(name, analysis, settings):
    parsed = settings_in(settings)
    found = (ALIASES.get(analysis) or globals()[analysis])(table(name), parsed)
    for row in CASES[name, analysis, settings]:
        expected = pytest.approx(float(row["value"]), rel=0, abs=float(row["tolerance"]))
        assert found[row["quantity"]].item() == expected, row["quantity"]


def test_one_treated_state_has_no_standard_error():
    fit = over_time.difference_in_differences(
        table("organ_donations"), "rate", "treated", "post", unit="state", time="quarter"
    )
    assert np.isnan(fit.effect.se[0])
    assert "single cluster" in " ".join(fit.effect.cautions)
