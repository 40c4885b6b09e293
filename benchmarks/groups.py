"""Each method of the group designs, beside the R code that gives its estimate and robust error."""

import numpy as np

from benchmarks.job import SEED, Columns, Job

GROUPS = "groups { control = 0; treatment = 1 }"
ARMS = "group = t; outcome = y"
COVARIATES = "covariates = [x, u, v]"
TRIAL = "group = z; exposure = took; outcome = y"
SCHOOLS = "cluster = school; predictor = x; outcome = y"
HC2 = 'sandwich::vcovHC({}, type = "HC2")'
# sclang computes CR2. In the large jobs R is let off with CR1, which is much less work.
CLUSTERED = 'sandwich::vcovCL({}, cluster = d${}, type = if (nrow(d) > 1000) "HC1" else "HC2")'
PROPENSITY = "t ~ x + u + v"
PEER_RESAMPLES = 20


def people(rows: int) -> Columns:
    """Simulated. Neighbouring rows are also the two periods of one unit."""
    rng = np.random.default_rng(SEED)
    x, u, v, hidden = rng.normal(size=(4, rows))
    unit, period = np.divmod(np.arange(rows), 2)
    school, z = np.arange(rows) // 20, rng.integers(2, size=rows)
    t = (rng.logistic(size=rows) < 0.5 * x + 0.3 * u - 1).astype(int)
    took = (2 * z + hidden > 1).astype(int)
    m, ever = 0.5 * t + rng.normal(size=rows), t[2 * unit]
    y = x + 0.4 * m + took + hidden + rng.normal(size=rows)[school] + rng.normal(size=rows)
    numbers = {"x": x, "u": u, "v": v, "m": m, "y": y, "dose": z + u + hidden}
    codes = {"t": t, "z": z, "took": took, "school": school, "unit": unit, "period": period}
    numbers = {name: column.round(6) for name, column in numbers.items()}
    return numbers | codes | {"ever": ever, "turn": ever ^ period, "passed": (y > 0).astype(int)}


def fitted(formula: str) -> str:
    return HC2.format(f"lm({formula}, d)")


def matched(options: str) -> str:
    return f"""m <- MatchIt::matchit({PROPENSITY}, d, {options})
        {HC2.format("lm(y ~ t, MatchIt::match.data(m), weights = weights)")}"""


def mixed(random: str) -> str:
    return f"vcov(lme4::lmer(y ~ x + ({random} | school), d))"


def balancing(options: str) -> tuple[str, str, str]:
    result = f"average_effect(among = treated, {options}) given ignorability"
    return "observational", f"{ARMS}; {COVARIATES}", result


# The design, roles, result and peer of each method.
METHODS = {
    "difference in means": ("randomized", ARMS, "average_effect()", fitted("y ~ t")),
    "Hedges' g": ("randomized", ARMS, "standardized_difference()", fitted("y ~ t")),
    "ANCOVA": ("randomized", f"{ARMS}; pretest = x", "average_effect()", fitted("y ~ t + x")),
    "Johnson-Neyman": (
        *("randomized", f"{ARMS}; pretest = x", "conditional_effect()"),
        fitted("y ~ t * x"),
    ),
    "partial correlation": (
        *("observational", "predictor = x; outcome = y; covariates = [u, v]"),
        *("partial_correlation()", fitted("y ~ x + u + v")),
    ),
    "corrected slope": (
        *("observational", "predictor = x; outcome = y; covariates = [u, v]"),
        *("corrected_slope(reliability = 0.8)", fitted("y ~ x + u + v")),
    ),
    "mediation": (
        *("randomized", f"{ARMS}; mediator = m", "indirect_effect() given sequential_ignorability"),
        f"""X <- cbind(1, d$t, d$m)
        replicate({PEER_RESAMPLES}, {{
          i <- sample.int(nrow(d), replace = TRUE)
          .lm.fit(X[i, 1:2], d$m[i])$coefficients[2] * .lm.fit(X[i, ], d$y[i])$coefficients[3]
        }})""",
    ),
    "path model": (
        *("randomized", ARMS),
        "path_effect([regress(m, [t]), regress(y, [t, m, x])]) given sequential_ignorability",
        f"{fitted('m ~ t')}; {fitted('y ~ t + m + x')}",
    ),
    "cross-lagged": (
        *("observational", "predictor = x; later_predictor = u; pretest = v; outcome = y"),
        *("cross_lagged()", f"{fitted('y ~ x + v')}; {fitted('u ~ x + v')}"),
    ),
    "contextual slope": (
        *("observational", SCHOOLS, "contextual_slope()"),
        CLUSTERED.format("lm(y ~ x + ave(x, school), d)", "school"),
    ),
    "groupwise slope": (
        *("observational", SCHOOLS, "groupwise_slope()"),
        "coef(lme4::lmList(y ~ x | school, d))",
    ),
    "random intercepts": ("observational", SCHOOLS, "mixed_slope()", mixed("1")),
    "random slopes": ("observational", SCHOOLS, "mixed_slope(varying = slopes)", mixed("x")),
    "two-stage least squares": (
        *("instrumental", "outcome = y; exposure = dose; instruments = [z, u]; covariates = [x]"),
        "complier_effect() given as_if_random, exclusion, monotonicity",
        """summary(AER::ivreg(y ~ dose + x | z + u + x, data = d),
            vcov. = sandwich::sandwich, diagnostics = TRUE)""",
    ),
    "compliers' effect": (
        *("randomized", TRIAL, "complier_effect() given exclusion, monotonicity"),
        """summary(AER::ivreg(y ~ took | z, data = d),
            vcov. = sandwich::sandwich, diagnostics = TRUE)""",
    ),
    "Balke-Pearl bounds": (
        *("randomized", "group = z; exposure = took; outcome = passed"),
        *("average_effect() given exclusion", None),
    ),
    "dose-response": (
        *("randomized", "group = z; exposure = dose; outcome = y"),
        *("dose_response() given same_compliance_rank", fitted("y ~ z * dose")),
    ),
    "local linear cutoff": (
        *("discontinuity(0, above)", "running = x; outcome = y"),
        *("effect_at_cutoff() given continuity", None),
    ),
    "polynomial cutoff": (
        *("discontinuity(0, above)", "running = x; outcome = y"),
        *(
            "effect_at_cutoff(polynomial = 2) given continuity",
            fitted("y ~ (x > 0) * poly(x, 2)"),
        ),
    ),
    "weighting": (
        *balancing("adjust = weighting"),
        f"""odds <- exp(predict(glm({PROPENSITY}, binomial, d)))
        {HC2.format("lm(y ~ t, d, weights = ifelse(t == 1, 1, odds))")}""",
    ),
    "subclasses": (*balancing("adjust = subclasses"), matched('method = "subclass", subclass = 5')),
    "nearest matching": (*balancing("adjust = nearest"), matched('method = "nearest"')),
    "optimal matching": (*balancing("adjust = optimal"), None),
    "Mahalanobis matching": (
        *balancing("adjust = nearest, distance = mahalanobis"),
        matched('distance = "mahalanobis"'),
    ),
    "difference in differences": (
        *("before_after", "group = ever; period = period; unit = unit; outcome = y"),
        "average_effect(among = treated) given parallel_trends",
        CLUSTERED.format("lm(y ~ ever * period, d)", "unit"),
    ),
    "crossover": (
        *("crossover", "group = turn; period = period; unit = unit; outcome = y"),
        "average_effect() given no_carryover",
        f"""a <- d[d$period == 0, ]; b <- d[d$period == 1, ]
        {HC2.format("lm(a$y - b$y ~ a$turn)")}; {HC2.format("lm(a$y + b$y ~ a$turn)")}""",
    ),
}


def job(name: str) -> Job:
    design, roles, result, peer = METHODS[name]
    statements = [f"design {design}", f"data {{ {roles} }}", f"estimate e = {result}"]
    statements += [GROUPS] * ("group =" in roles)
    statements += ["periods { before = 0; after = 1 }"] * (design == "before_after")
    return Job(
        *(f"{name}; rows", 1000, f"study s {{ {'; '.join(statements)} }}", people, peer),
        peer_limit=PEER_LIMITS.get(name, 100_000),
        peer_runs=lambda _: 2000 / PEER_RESAMPLES if name == "mediation" else 1,
    )


PEER_LIMITS = {"nearest matching": 10_000, "Mahalanobis matching": 10_000}
JOBS = [job(name) for name in METHODS]
