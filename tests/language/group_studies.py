"""Simulated people, and a spec for each method of the group designs."""

import numpy as np
import pandas as pd

from sclang.rows import NUMBERS
from tests.running import run

ZERO_ONE = "groups { control = 0; treatment = 1 }"


def people(seed=1, rows=240):
    """Neighbouring rows are also the two periods of one unit."""
    rng = np.random.default_rng(seed)
    x, u, v, hidden, noise = rng.normal(size=(5, rows))
    unit, period = np.divmod(np.arange(rows), 2)
    school, z = np.arange(rows) // 10, rng.integers(2, size=rows)
    t = (rng.logistic(size=rows) < 0.5 * x - 0.7).astype(int)
    took, ever = (2 * z + hidden > 1).astype(int), t[2 * unit]
    m = 0.8 * t + rng.normal(size=rows)
    y = x + 0.5 * m + took + hidden + rng.normal(size=rows)[school] + noise
    numbers = {"x": x, "u": u, "v": v, "m": m, "y": y, "dose": z + u + hidden}
    numbers |= {"again": x + rng.normal(0, 0.5, rows), "passed": (y > 0).astype(int)}
    codes = {"t": t, "z": z, "took": took, "school": school, "unit": unit, "period": period}
    codes |= {"ever": ever, "turn": ever ^ period, "pushed": (4 * (x > 0) + hidden > 2).astype(int)}
    return pd.DataFrame(numbers | codes)


def spec(design, roles, call, claims=(), more=""):
    lines = [f"design {design}", f"data {{ {roles} }}", more]
    lines += [ZERO_ONE] * ("group =" in roles)
    lines += ["periods { before = 0; after = 1 }"] * (design == "before_after")
    lines += [f"estimate e = {call}" + f" given {', '.join(claims)}" * bool(claims)]
    return "study s {\n" + "\n".join(lines) + "\n}"


def result(*arguments, data=None, **options):
    return run(spec(*arguments, **options), s=people() if data is None else data)["s.e"]


def numbers_of(found):
    return np.array([[getattr(row, name) for name in NUMBERS] for row in found.rows], float)


def observed(roles, call, *claims):
    return "observational", f"outcome = y; {roles}", call, list(claims)


def adjusting(options, roles="pretest = x; covariates = [u]"):
    return observed(f"group = t; {roles}", f"average_effect({options})", "ignorability")


def in_trial(call, *claims, exposure="took", outcome="y"):
    return (
        "randomized",
        f"group = z; exposure = {exposure}; outcome = {outcome}",
        call,
        list(claims),
    )


SCHOOLS = "predictor = x; cluster = school"
PANEL = "group = ever; period = period; unit = unit; outcome = y"
PUSHED = "outcome = y; exposure = dose; instruments = [z, u]"
CUTOFF = "discontinuity(cutoff = 0, treated = above)"

# The design, the roles, the call and the claims.
METHODS = {
    **{
        adjust: adjusting(f"adjust = {adjust}")
        for adjust in ("none", "ancova", "validity_corrected", "belson", "weighting", "nearest")
    },
    "gain": observed("group = t; pretest = x", "average_effect(adjust = gain)", "parallel_trends"),
    "retest": adjusting("adjust = reliability_corrected", "pretest = again; retest = x"),
    "subclasses": adjusting("adjust = subclasses, subclasses = 3"),
    "optimal": adjusting("adjust = optimal, distance = mahalanobis, among = treated"),
    "g": observed("group = t; pretest = x", "standardized_difference()", "ignorability"),
    "lines": observed("group = t; pretest = x", "conditional_effect(at = 1)", "ignorability"),
    "moderation": observed("predictor = x; moderator = u", "moderation()", "ignorability"),
    "mediation": observed(
        "group = t; mediator = m", "indirect_effect(resamples = 200)", "sequential_ignorability"
    ),
    "paths": observed(
        "group = t",
        "path_effect([regress(m, on = t), regress(Y, on = [t, m, x])])",
        "sequential_ignorability",
    ),
    "difference": observed("group = t", "difference_in_means()"),
    "slope": observed("predictor = x; covariates = [u]", "slope(standardized = true)"),
    "correlation": observed("predictor = x; covariates = [u]", "partial_correlation()"),
    "corrected": observed("predictor = again; retest = x", "corrected_slope()"),
    "line": observed("predictor = x", "fitted_line(at = 1)"),
    "lagged": observed("predictor = x; later_predictor = u; pretest = v", "cross_lagged()"),
    "contextual": observed(SCHOOLS, "contextual_slope()"),
    "groupwise": observed(SCHOOLS, "groupwise_slope()"),
    "mixed": observed(SCHOOLS, "mixed_slope(cluster_mean = true)"),
    "rosenbaum": observed("group = t; covariates = [x]", "rosenbaum_bound(gamma = 1.5)"),
    "robustness": observed("group = t; covariates = [x]", "robustness_value()"),
    "assigned": in_trial("intention_to_treat()"),
    "as treated": in_trial("as_treated()", "ignorability"),
    "per protocol": in_trial("per_protocol()", "ignorability"),
    "compliers": in_trial("complier_effect()", "exclusion", "monotonicity"),
    "bounds": in_trial("average_effect()", "exclusion", outcome="passed"),
    "encouraged": in_trial("encouragement_effect()", "exclusion", "constant_effect"),
    "dose": in_trial("dose_response()", "same_compliance_rank", exposure="dose"),
    "instruments": (
        *("instrumental", PUSHED, "complier_effect()"),
        ["as_if_random", "exclusion", "monotonicity"],
    ),
    "simultaneous": (
        *("instrumental", f"{PUSHED}; outcome_instruments = [x]", "simultaneous_effect()"),
        ["as_if_random", "exclusion", "constant_effect"],
    ),
    "cutoff": (CUTOFF, "running = x; outcome = y", "effect_at_cutoff()", ["continuity"]),
    "fuzzy": (
        *(CUTOFF, "running = x; exposure = pushed; outcome = y"),
        *("effect_at_cutoff(polynomial = 1)", ["continuity", "monotonicity"]),
    ),
    "changes": ("before_after", PANEL, "average_effect(among = treated)", ["parallel_trends"]),
    "matched changes": (
        *("before_after", f"{PANEL}; covariates = [x]"),
        *("average_effect(among = treated, adjust = nearest)", ["parallel_trends"]),
    ),
    "crossover": ("crossover", PANEL.replace("ever", "turn"), "average_effect()", ["no_carryover"]),
    "pairs": (
        *("matched_pairs", "pair = unit; group = period; outcome = y"),
        *("average_effect()", ["ignorability"]),
    ),
}
