"""Every figure of causal.csv, through specs, at its own tolerance."""

from collections import defaultdict
from functools import cache

import pytest
from scipy import stats

from tests.running import run
from tests.shared import SHARED, needs_shared, reference, settings_in

pytestmark = needs_shared

CASES = defaultdict(list)
for row in reference("causal"):
    CASES[row["dataset"], row["analysis"], row["settings"]].append(row)

ZERO_ONE = "groups { control = 0; treatment = 1 }"
FIELDS = {"se": "se", "df": "df", "p": "p_value", "ci_low": "ci_lower", "ci_high": "ci_upper"}
FIELDS |= {"low": "bound_lower", "high": "bound_upper"}
LALONDE = "group = treat; outcome = re78"
COVARIATES = ["age", "educ", "black", "hispan", "married", "nodegree", "re74", "re75"]
AMONG = {"ATE": "everyone", "ATT": "treated"}


@cache
def ask(dataset, design, roles, result, more=""):
    """Figures by name: `estimate` and `se`, or `QUANTITY_TERM` and `QUANTITY_TERM_se`."""
    more = more or ZERO_ONE * ("group =" in roles)
    text = f"""study s {{
      design {design}; data "{dataset}.csv" {{ {roles} }}
      {more}
      estimate e = {result}
    }}"""
    found = {}
    for row in run(text, SHARED / "data" / "group")["s.e"].rows:
        name = "" if row.primary else "_".join(filter(None, [row.quantity, row.term]))
        found[name or "estimate"] = row.estimate
        found |= {f"{name}_{k}".lstrip("_"): getattr(row, field) for k, field in FIELDS.items()}
    return found


def renamed(found, **names):
    """Each name with all its fields."""
    found = dict(found)
    for new, old in names.items():
        found[new] = found[old]
        prefix = "" if old == "estimate" else f"{old}_"
        found |= {f"{new}_{field}": found[prefix + field] for field in FIELDS}
    return found


def anorexia(s, result):
    (other,) = {"FT", "CBT"} - {s["treated"]}
    groups = f'groups {{ control = "Cont"; treatment = "{s["treated"]}"; ignore = "{other}" }}'
    roles = "group = group; pretest = pre; outcome = post"
    return ask("anorexia", "randomized", roles, result, groups)


def difference_in_means(dataset, s):
    result = f"difference_in_means(se = {'classical' if s['variance'] == 'pooled' else 'hc2'})"
    if dataset == "anorexia":
        return anorexia(s, result)
    return ask(dataset, "observational", LALONDE, result)


def adjustment(_, s):
    options = f"adjust = {s['method']}, reliability = {s.get('reliability', 1)}"
    options += ", corrected_in = total_sample" * ("total_sample" in s.values())
    found = anorexia(s, f"average_effect({options}, se = classical)")
    return renamed(found, pre_difference="pretest_difference") | {
        "se_hc2": anorexia(s, f"average_effect({options})")["se"],
        "r": found.get("correlation"),
    }


def nonparallel_lines(_, s):
    at = s.get("at", "grand_mean").replace("grand", "overall")
    kind = "simultaneous_" * (s.get("simultaneous") == "true")
    found = anorexia(s, f"conditional_effect(at_the = {at}, se = classical)")
    ends = {"boundary_low": f"{kind}lower_boundary", "boundary_high": f"{kind}upper_boundary"}
    return renamed(found, x="at", **ends)


def regression_band(dataset, _):
    roles = 'predictor = pre; outcome = post; where group=="FT"'
    f = ask(dataset, "observational", roles, "fitted_line(90, se = classical)")
    return {
        "fit": f["estimate"],
        "half_width_pointwise": f["ci_high"] - f["estimate"],
        "half_width_working_hotelling": f["simultaneous_ci_high"] - f["estimate"],
    }


def errors_in_variables(dataset, s):
    roles, options = "predictor = educ; outcome = lwage", "reliability = 0.9"
    if "reliability_exper" in s:
        roles, options = (
            f"{roles}; covariates = [exper]",
            f"{options}, covariate_reliability = 0.85",
        )
    f = ask(dataset, "observational", roles, f"corrected_slope({options})")
    found = {"intercept_corrected": f["coefficient_(intercept)"]}
    for name, column in (("slope", "educ"), ("educ", "educ"), ("exper", "exper")):
        found[f"{name}_ols"] = f.get(f"uncorrected_slope_{column}")
        found[f"{name}_corrected"] = f.get(f"coefficient_{column}")
    return found


def two_stage_least_squares(dataset, s, estimand="complier_effect", claim="monotonicity"):
    roles = f"outcome = {s['outcome']}; exposure = {s['endogenous']}; "
    roles += f"instruments = [{s['instruments']}]"
    if estimand == "simultaneous_effect":
        shared, _, own = s["covariates"].partition(", ")
        roles += f"; covariates = [{shared}]; outcome_instruments = [{own}]"
    elif s["covariates"] != "none":
        roles += f"; covariates = [{s['covariates']}]"
    f, hc0, hc1 = (
        ask(
            dataset,
            "instrumental",
            roles,
            f"{estimand}(se = {se}) given as_if_random, exclusion, {claim}",
        )
        for se in ("classical", "hc0", "hc1")
    )
    found = f | {name.replace("coefficient", "coef"): value for name, value in f.items()}
    if f["first_stage_f"] < 10:
        # The reference keeps the symmetric interval, which weak instruments replace.
        assert (f["ci_low"], f["p"]) == (f["anderson_rubin_ci_low"], f["anderson_rubin_p"])
        found["ci_low"], found["ci_high"] = stats.t.interval(0.95, f["df"], f["estimate"], f["se"])
        found["p"] = 2 * stats.t.sf(abs(f["estimate"] / f["se"]), f["df"])
    return renamed(found, ar="anderson_rubin", ols="least_squares") | {
        "se_hc0": hc0["se"],
        "se_hc1": hc1["se"],
        "first_stage_f_hc1": hc1["first_stage_f_robust"],
        "ols_estimate": f["least_squares"],
        "ar_f_at_zero": f["anderson_rubin_f"],
        "ar_p_at_zero": f["anderson_rubin_p"],
        "ar_excluded_low": f.get("excluded_lower"),
        "ar_excluded_high": f.get("excluded_upper"),
        "coef_intercept": f["coefficient_(intercept)"],
    }


def simultaneous_equations(dataset, s):
    return two_stage_least_squares(dataset, s, "simultaneous_effect", "constant_effect")


def partial_correlation(dataset, s):
    roles = f"outcome = {s['y']}; predictor = {s['x']}; covariates = {s['given']}"
    f = ask(dataset, "observational", roles, "partial_correlation(se = classical)")
    names = {"r": "correlation", "semipartial_r": "semipartial_correlation"}
    return renamed(f, partial_r="estimate", **names) | {"partial_p": f["p"]}


def paths(dataset, model, cause, outcome, standardized="false"):
    """The reference's errors are maximum likelihood's: the classical ones without n / (n - k)."""
    pairs = (equation.split(" ~ ") for equation in model.split(", "))
    equations = {name: parents.split(" + ") for name, parents in pairs}
    listed = ", ".join(f"regress({name}, [{', '.join(on)}])" for name, on in equations.items())
    result = f"path_effect([{listed}], cause = {cause}, standardized = {standardized}, "
    result += "se = classical) given sequential_ignorability"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sclang.estimators.groups.paths.widening", lambda *_: 1.0)
        found = ask(dataset, "observational", f"outcome = {outcome}", result)
    arrows = ((parent, child) for child, parents in equations.items() for parent in parents)
    return renamed(found, **{f"{b}_on_{a}": f"coefficient_{a} -> {b}" for a, b in arrows})


def mediation(dataset, s):
    if s["se"] == "ml_delta":
        f = paths(dataset, "pmi ~ cond, reaction ~ cond + pmi", "cond", "reaction")
        return renamed(f, total="estimate") | {
            "a_se": f["pmi_on_cond_se"],
            "b_se": f["reaction_on_pmi_se"],
        }
    roles = "group = cond; mediator = pmi; outcome = reaction"
    result = "indirect_effect(se = classical) given sequential_ignorability"
    f = ask(dataset, "randomized", roles, result)
    names = {"a": "to_mediator", "b": "from_mediator", "indirect": "estimate"}
    return renamed(f, **names) | {"indirect_se_sobel": f["se"]}


def path_model(dataset, s):
    found = paths(dataset, s["model"], "cond", "reaction", s["standardized"])
    routes = {"importance": "importance", "pmi": "pmi", "both": "importance -> pmi"}
    names = {f"via_{k}": f"route_cond -> {v} -> reaction" for k, v in routes.items()}
    names |= {"indirect": "indirect", "total": "estimate"}
    return renamed(found, **{f"cond_to_reaction_{new}": old for new, old in names.items()})


def wright_decomposition(dataset, s):
    found = paths(dataset, s["model"], *s["pair"].split(", "))
    parts = ("direct", "indirect", "common_cause")
    return renamed(found, **{part: f"correlation_part_{part}" for part in parts})


def encouragement(dataset, _):
    roles = "group = cond; exposure = pmi; outcome = reaction"
    f = ask(dataset, "randomized", roles, "encouragement_effect() given exclusion, constant_effect")
    return renamed(f, wald="estimate", alice_formula="estimate")


def schools(result, more=""):
    roles = f"cluster = school; predictor = ses; outcome = math{more}"
    return ask("hsb82", "observational", roles, result)


def contextual(*_):
    f = schools("contextual_slope(se = classical)")
    return renamed(f, contextual="estimate", total_minus_between="aggregation_bias") | {
        "contextual_se_ols": f["se"],
        "contextual_se_cr1": schools("contextual_slope(se = hc1)")["se"],
    }


def mixed_model(_, s):
    options, more = "varying = slopes, centered = true", ""
    if "(1|school)" in s["model"]:
        options = "cluster_mean = true"
    elif "catholic" in s["model"]:
        options += ", cluster_mean = true, cross_level = true"
        more = "; covariates = catholic"
    f = schools(f"mixed_slope({options})", more)
    terms = {"intercept": "(intercept)", "within": "ses", "ses_centered": "ses"}
    terms |= {"contextual": "mean ses", "ses_mean": "mean ses", "catholic": "catholic"}
    terms |= {"ses_mean_x_ses_centered": "mean ses x ses"}
    terms |= {"catholic_x_ses_centered": "catholic x ses"}
    names = {new: f"coefficient_{term}" for new, term in terms.items()}
    names |= {f"var_{part}": f"variance_{part}" for part in ("intercept", "slope", "residual")}
    names["cov_intercept_slope"] = "covariance_intercept, slope"
    return renamed(f, **{new: old for new, old in names.items() if old in f})


def groupwise_regression(*_):
    return renamed(schools("groupwise_slope()"), mean_slope="estimate", n_groups="clusters")


def trial(dataset, s, result):
    roles = f"group = assigned; exposure = received; outcome = {s['outcome']}"
    return ask(dataset, "randomized", roles, result)


def compliance(dataset, s):
    found = {}
    for se in ("classical", "hc0", "hc1"):
        f = trial(dataset, s, f"complier_effect(se = {se}) given exclusion, monotonicity")
        found |= f | {"cace": f["estimate"], f"cace_se_{se}": f["se"]}
    for name, result in {
        "itt": "intention_to_treat()",
        "as_treated": "as_treated() given ignorability",
        "per_protocol": "per_protocol() given ignorability",
    }.items():
        f = trial(dataset, s, result)
        found |= {name: f["estimate"], f"{name}_se_welch": f["se"]}
    return found


def bounds(dataset, s):
    f = trial(dataset, s, "average_effect() given exclusion")
    unclaimed = renamed(trial(dataset, s, "average_effect()"), manski_no_assumption="estimate")
    return renamed(f, balke_pearl="estimate", manski_iv="manski") | unclaimed


def cutoff(dataset, s, options):
    roles = f"running = {s['running']}; outcome = {s['outcome']}"
    result = f"effect_at_cutoff({options}) given continuity"
    if "treatment" in s:
        roles, result = f"{roles}; exposure = {s['treatment']}", f"{result}, monotonicity"
    return ask(dataset, f"discontinuity(cutoff = {s['cutoff']}, treated = above)", roles, result)


def rd_global(dataset, s):
    shape = f"polynomial = {s['order']}, separate_curves = {s['separate_curves']}"
    robust = cutoff(dataset, s, f"{shape}, se = hc1")
    return cutoff(dataset, s, f"{shape}, se = classical") | {"se_hc1": robust["se"]}


def rd_local(dataset, s):
    options = f"kernel = {s['kernel']}, se = {s['vce']}" + f", bandwidth = {s.get('h')}" * (
        "h" in s
    )
    f = cutoff(dataset, s, options)
    names = {"n_left": "rows_below", "n_right": "rows_above", "robust": "estimate"}
    names |= {"h": "bandwidth", "b": "bias_bandwidth", "estimate_bias_corrected": "bias_corrected"}
    return renamed(f, **names) | {"se_robust": f["bias_corrected_se"]}


def lalonde(options):
    roles = f"{LALONDE}; covariates = [{', '.join(COVARIATES)}]"
    return ask("lalonde", "observational", roles, f"average_effect({options}) given ignorability")


def ipw(_, s):
    f = lalonde(f"adjust = weighting, among = {AMONG[s['estimand']]}")
    return {
        "estimate_normalized": f["estimate"],
        "estimate_unnormalized": f["unnormalised"],
        "se_hc0_fixed_weights": f["fixed_weights_se"],
        "se_estimated_weights": f["se"],
        "effective_n_control": f["effective_rows_control"],
    }


def propensity_model(*_):
    f = lalonde("adjust = weighting, among = treated")
    names = {f"coef_{own.strip('()')}": own for own in (*COVARIATES, "(intercept)")}
    found = {new: f[f"propensity_coefficient_{old}"] for new, old in names.items()}
    return found | {"deviance": f["propensity_deviance"]}


def balance(_, s):
    adjust = {"nearest_largest_first": "nearest", "optimal": "optimal"}.get(s["adjustment"])
    f = lalonde(f"adjust = {adjust or 'weighting'}, among = treated")
    when = "before" if s["adjustment"] == "none" else "after"
    return {f"smd_{name}": f[f"imbalance_{when}_{name}"] for name in COVARIATES}


def subclassification(_, s):
    f = lalonde(f"adjust = subclasses, among = {AMONG[s['estimand']]}")
    return {name.replace("subclass_", "n_"): value for name, value in f.items()}


def match_optimal(_, s, adjust="optimal"):
    f = lalonde(f"adjust = {adjust}, distance = {s['distance']}, among = treated")
    return renamed(f, n_pairs="matches", mean_propensity_matched_controls="mean_propensity_control")


def match_nearest(dataset, s):
    return match_optimal(dataset, s, "nearest")


def pairs(result):
    return ask("lead_pairs", "matched_pairs", "difference = exposed - control", result)


def matched_pairs(*_):
    return renamed(pairs("average_effect() given ignorability"), n_nonzero="nonzero_pairs")


def rosenbaum_bounds(_, s):
    test = "signed_rank" if s["zeros"] == "dropped" else "pratt"
    test = "sign" if s["test"] == "sign_exact" else test
    f = pairs(f"rosenbaum_bound(gamma = {s.get('gamma', 1)}, test = {test})")
    return renamed(f, p_upper="estimate", gamma_critical="critical_gamma")


def robustness_value(dataset, s):
    roles = f"outcome = {s['outcome']}; group = {s['treatment']}; "
    roles += f"covariates = [{s['covariates'].removesuffix(' (factor)')}]"
    f = ask(dataset, "observational", roles, "robustness_value()")
    slope = f"coefficient_{s['treatment']}"
    return f | {
        "estimate": f[slope],
        "se": f[f"{slope}_se"],
        "df": f[f"{slope}_df"],
        "rv": f["estimate"],
        "rv_alpha": f["robustness_value_for_significance"],
    }


def difference_in_differences(dataset, s):
    roles = f"outcome = {s['outcome']}; group = {s['group']}; period = {s['post']}"
    roles += f"; unit = {s.get('cluster')}" * ("cluster" in s)
    labels = f"{ZERO_ONE}; periods {{ before = 0; after = 1 }}"
    f, hc1, hc2 = (
        ask(
            dataset,
            "before_after",
            roles,
            f"average_effect(among = treated, se = {se}) given parallel_trends",
            labels,
        )
        for se in ("classical", "hc1", "hc2")
    )
    means = {
        f"mean_{arm}_{short}": f"mean_{arm} {period}"
        for arm in ("control", "treated")
        for short, period in (("pre", "before"), ("post", "after"))
    }
    return renamed(f, **means) | {"se_hc1": hc1["se"], "se_cr1": hc1["se"], "se_hc2": hc2["se"]}


def crossover(dataset, s):
    roles = f"unit = subject; period = period; group = treatment; outcome = {s['outcome']}"
    groups = f'groups {{ control = "{s["B"]}"; treatment = "{s["A"]}" }}'
    f = ask(
        dataset, "crossover", roles, "average_effect(se = classical) given no_carryover", groups
    )
    return renamed(f, treatment="estimate", var_within="variance_within")


def cross_lagged(dataset, s):
    waves = {"x1": "press60", "x2": "press65", "y1": "elections60", "y2": "elections65"}
    roles = "predictor = {x1}; later_predictor = {x2}; pretest = {y1}; outcome = {y2}"
    f = ask(dataset, "observational", roles.format(**waves), "cross_lagged(se = classical)")
    found = renamed(f, r_difference="correlation_difference")
    for a, first in waves.items():
        for b, second in waves.items():
            if (name := f"correlation_{first}, {second}") in f:
                found[f"r_{a}_{b}"] = found[f"r_{b}_{a}"] = f[name]
            if (name := f"coefficient_{first} -> {second}") in f:
                # Maximum likelihood divides by the 75 countries, and least squares by 72.
                scale = (72 / 75) ** 0.5 if s["se"] == "ml" else 1
                found |= {f"{b}_on_{a}": f[name], f"{b}_on_{a}_se": scale * f[f"{name}_se"]}
    return found


ALIASES = {
    **dict.fromkeys(["pick_a_point", "johnson_neyman"], nonparallel_lines),
    **dict.fromkeys(["rd_sharp_global", "rd_fuzzy_global"], rd_global),
    **dict.fromkeys(["rd_sharp_local", "rd_fuzzy_local"], rd_local),
    "wald": two_stage_least_squares,
}
# These figures hang on the order of the file's rows, which sclang never lets matter.
# tests/estimators/test_matching_reference.py imposes that order, and reaches them.
BY_ROW_ORDER = {("propensity", "estimate"), ("mahalanobis", "estimate")}
BY_ROW_ORDER |= {("mahalanobis", "total_distance")}


@pytest.mark.parametrize(("dataset", "analysis", "settings"), CASES)
def test_reference_figures(dataset, analysis, settings):
    given = settings_in(settings)
    found = (ALIASES.get(analysis) or globals()[analysis])(dataset, given)
    for row in CASES[dataset, analysis, settings]:
        if analysis != "match_nearest" or (given["distance"], row["quantity"]) not in BY_ROW_ORDER:
            expected = pytest.approx(float(row["value"]), rel=0, abs=float(row["tolerance"]))
            assert found[row["quantity"]] == expected, row["quantity"]


def test_tied_controls_give_the_mean_of_the_answers_that_row_orders_give():
    found = lalonde("adjust = nearest, distance = propensity, among = treated")
    assert found["estimate"] == pytest.approx((894.37 + 2 * 908.20) / 3, abs=0.01)
