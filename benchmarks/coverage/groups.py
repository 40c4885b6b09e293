"""Group designs. Errors are normal with variance 1 unless a generator says otherwise."""

from functools import partial
from math import sqrt

import numpy as np
from scipy.special import expit

from benchmarks.coverage.measuring import Drawn, Target

GROUPS = "groups { control = 0; treatment = 1 }"
IGNORABLE = "ignorability"
INSTRUMENTED = "as_if_random, exclusion, monotonicity"


def setting(data, design, roles, draw, *targets, replicates=2000, shifts=True):
    statements = f"design {design}" + f"\n{GROUPS}" * ("group =" in roles)
    return Drawn(
        data, statements, f"outcome = y; {roles}", draw, targets, replicates, shifts=shifts
    )


def trial(rng, effect):
    """The pretest explains half of the outcome's variance."""
    t, x = np.arange(40) % 2, rng.normal(size=40)
    return {"t": t, "x": x, "y": 0.5 * effect * t + sqrt(0.5) * (x + rng.normal(size=40))}


def unequal(rng, _):
    t = (np.arange(40) < 10).astype(int)
    return {"t": t, "y": rng.normal(0, 1 + t)}


def schools(rng, effect):
    """The intraclass correlation is 0.2."""
    school = np.arange(10).repeat([5, 5, 10, 10, 15, 15, 20, 20, 25, 25])
    y = sqrt(0.2) * rng.normal(size=10)[school] + sqrt(0.8) * rng.normal(size=len(school))
    return {"t": school % 2, "school": school, "y": y + 0.5 * effect * (school % 2)}


def fallible(rng, _):
    """People are selected on a true score, which the pretest measures with reliability 0.8."""
    t = np.arange(100) % 2
    true = rng.normal(0.5 * t)
    return {"t": t, "x": rng.normal(true, 0.5), "y": rng.normal(true)}


def selected(rows, rng, _):
    """Three covariates raise both the outcome and the chance of treatment, which about 30% get."""
    x = rng.normal(size=(3, rows))
    t = (rng.random(rows) < expit(0.5 * x.sum(axis=0) - 1)).astype(int)
    return {"t": t, "a": x[0], "b": x[1], "c": x[2], "y": rng.normal(x.sum(axis=0))}


def mediated(rng, effect):
    """Without an effect, treatment still moves the mediator: the harder null."""
    t = np.arange(60) % 2
    m = rng.normal(0.8 * t)
    return {"t": t, "m": m, "y": rng.normal(0.5 * effect * m)}


def uptake(rng, _):
    """Of those offered it, 60% take treatment. A hidden trait raises their outcomes."""
    t, complier = np.arange(100) % 2, rng.random(100) < 0.6
    y = rng.normal(1.0 * complier)
    return {"t": t, "took": t * complier, "y": y}


def unselective(rng, _):
    t = np.arange(100) % 2
    return {"t": t, "took": t * (rng.random(100) < 0.6), "y": rng.normal(size=100)}


def placebo(rng, _):
    t, dose = np.arange(100) % 2, rng.random(100)
    return {"t": t, "took": dose, "y": rng.normal(dose)}


def pushed(strength, count, rng, _):
    """The first-stage F is about `strength`. The two equations' errors correlate at 0.8."""
    z, hidden = rng.normal(size=(count, 200)), rng.normal(size=200)
    dose = sqrt((strength - 1) / 200) * z.sum(axis=0) + hidden
    instruments = {f"z{at}": own for at, own in enumerate(z)}
    return instruments | {"dose": dose, "y": rng.normal(0.8 * hidden, 0.6)}


def instrumented(strength, count):
    roles = f"exposure = dose; instruments = [{', '.join(f'z{at}' for at in range(count))}]"
    data = f"200 people, {count} instrument{'s' * (count > 1)}, F about {strength}"
    target = Target("complier_effect()", 0, given=INSTRUMENTED)
    return setting(data, "instrumental", roles, partial(pushed, strength, count), target)


def mutual(rng, _):
    z, w, hidden = rng.normal(size=(3, 200))
    y = rng.normal(w + hidden)
    return {"z": z, "w": w, "y": y, "dose": rng.normal(z + 0.3 * y + hidden)}


def cutoff(rng, _):
    x, hidden = rng.uniform(-1, 1, 300), rng.normal(size=300)
    took = (2 * (x >= 0) - 1 + hidden > 0).astype(int)
    return {"x": x, "took": took, "y": rng.normal(x + x**2 * np.sign(x) + 0.5 * hidden)}


def twice(rng, _):
    unit, period = np.divmod(np.arange(40), 2)
    y = rng.normal(rng.normal(size=20)[unit] + period)
    return {"unit": unit, "period": period, "t": unit % 2, "turn": (unit + period) % 2, "y": y}


def paired(rng, _):
    pair, t = np.divmod(np.arange(30), 2)
    return {"pair": pair, "t": t, "y": rng.normal(rng.normal(size=15)[pair])}


def related(rng, effect):
    """Every variable has variance 1, but `seen`, which is x with reliability 0.8."""
    x, later, before = rng.normal(size=(3, 40))
    y = rng.normal(0.5 * effect * x, sqrt(1 - 0.25 * effect))
    return {"x": x, "seen": rng.normal(x, 0.5), "later": later, "before": before, "y": y}


def nested(rng, _):
    school = np.arange(150) // 10
    x = rng.normal(rng.normal(size=15)[school])
    level, slope = 0.5 * rng.normal(size=15), 0.2 * rng.normal(size=15)
    within = x - np.bincount(school, x)[school] / 10
    steady = rng.normal(level[school])
    return {"school": school, "x": x, "y": steady + slope[school] * within}


def adjusted(*options):
    return [Target(f"average_effect(adjust = {own})", 0, given=IGNORABLE) for own in options]


def described(data, roles, *targets, **options):
    return setting(data, "observational", roles, related, *targets, **options)


TRIAL, UPTAKE = "group = t; pretest = x", "group = t; exposure = took"
COVARIATES = "group = t; covariates = [a, b, c]"
CUTOFF = "discontinuity(cutoff = 0, treated = above)"
PERIODS = "periods { before = 0; after = 1 }"
SETTINGS = [
    setting(
        *("Trial of 40, with a pretest", "randomized", TRIAL, trial),
        Target("average_effect()", 0),
        *(
            Target(f"average_effect(adjust = {own})", 0)
            for own in ("gain", "belson", "validity_corrected")
        ),
        Target("conditional_effect(at = 1)", 0),
        Target("moderation()", 0),
    ),
    setting(
        *("Trial of 40", "randomized", "group = t", trial),
        Target("standardized_difference()", 0.5),
        shifts=False,
    ),
    setting(
        *("10 against 30, twice the SD", "randomized", "group = t", unequal),
        Target("difference_in_means()", 0),
    ),
    setting(
        *("10 schools of 5 to 25", "randomized", "group = t; cluster = school", schools),
        Target("average_effect()", 0.5),
        Target("standardized_difference()", 0.5),
        shifts=False,
    ),
    setting(
        *("100 people, a fallible pretest", "observational", TRIAL, fallible),
        *adjusted("reliability_corrected, reliability = 0.8"),
    ),
    setting(
        *("300 people, 3 confounders", "observational", COVARIATES, partial(selected, 300)),
        *adjusted("ancova", "weighting", "subclasses", "nearest"),
        *adjusted("nearest, distance = mahalanobis", "optimal, among = treated"),
        *adjusted("optimal, among = treated, distance = mahalanobis"),
    ),
    setting(
        *("15 pairs", "matched_pairs", "pair = pair; group = t", paired),
        Target("average_effect()", 0, given=IGNORABLE),
        Target("rosenbaum_bound()", None),
    ),
    setting(
        *("Trial of 60, with a mediator", "randomized", "group = t; mediator = m", mediated),
        Target("indirect_effect()", 0.4, given="sequential_ignorability"),
        Target(
            "path_effect([regress(m, on = t), regress(y, on = [t, m])])",
            0.4,
            given="sequential_ignorability",
        ),
        replicates=1000,
        shifts=False,
    ),
    setting(
        *("Trial of 100, 60% comply", "randomized", UPTAKE, uptake),
        Target("intention_to_treat()", 0),
        Target("complier_effect()", 0, given="exclusion, monotonicity"),
        Target("encouragement_effect()", 0, given="exclusion, constant_effect"),
        Target("average_effect(min = -6, max = 7)", 0, given="exclusion"),
    ),
    setting(
        *("Trial of 100, compliance by chance", "randomized", UPTAKE, unselective),
        Target("as_treated()", 0, given=IGNORABLE),
        Target("per_protocol()", 0, given=IGNORABLE),
    ),
    setting(
        *("Placebo trial of 100", "randomized", UPTAKE, placebo),
        Target("dose_response()", 0, given="same_compliance_rank"),
    ),
    *(instrumented(*own) for own in [(3, 1), (10, 1), (30, 1), (12, 4)]),
    setting(
        "200 people, mutual causes",
        "instrumental",
        "exposure = dose; instruments = [z]; outcome_instruments = [w]",
        mutual,
        Target("simultaneous_effect()", 0, given="as_if_random, exclusion, constant_effect"),
        replicates=1000,
    ),
    setting(
        *("300 people, a sharp cutoff", CUTOFF, "running = x", cutoff),
        Target("effect_at_cutoff()", 0, given="continuity"),
    ),
    setting(
        *("300 people, a fuzzy cutoff", CUTOFF, "running = x; exposure = took", cutoff),
        Target("effect_at_cutoff()", 0, given="continuity, monotonicity"),
    ),
    setting(
        "20 units, before and after",
        *(f"before_after\n{PERIODS}", "group = t; unit = unit; period = period", twice),
        Target("average_effect(among = treated)", 0, given="parallel_trends"),
    ),
    setting(
        *("20 units, crossed over", "crossover", "group = turn; unit = unit; period = period"),
        twice,
        Target("average_effect()", 0, given="no_carryover"),
    ),
    described(
        *("40 people, correlation 0.5", "predictor = x"),
        Target("slope()", 0.5),
        Target("partial_correlation()", 0.5),
        Target("fitted_line(at = 1)", 0.5, None),
        shifts=False,
    ),
    described(
        *("40 people, a fallible predictor", "predictor = seen"),
        Target("corrected_slope(reliability = 0.8)", 0.5),
        shifts=False,
    ),
    described(
        *("40 people, seen twice", "predictor = x; later_predictor = later; pretest = before"),
        Target("cross_lagged()", 0),
    ),
    setting(
        *("15 schools of 10, slopes vary", "observational", "predictor = x; cluster = school"),
        nested,
        Target("contextual_slope()", 0),
        Target("groupwise_slope()", 0),
        Target("mixed_slope(varying = slopes, centered = true)", 0),
        replicates=1000,
    ),
]
