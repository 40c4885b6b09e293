"""Single-case designs: between cases, within a case, trends, streams, records and checks."""

from functools import partial
from math import log, sqrt

import numpy as np
from scipy.special import expit, logit, ndtr

from benchmarks.coverage.measuring import Drawn, Simulated, Target

ROLES = "time = time; phase = phase; outcome = outcome"
PHASES = "phases { baseline = 0; treatment = 1 }\nimprovement increase"
AB = f"design multiple_baseline\n{PHASES}"
COUNTS = f"{AB}\nrecording event_count(scale = count)"
SHARES = f"{AB}\nrecording trials(count = 20, scale = proportion)"
SERIAL = "model serial { fixed level + treatment; errors ar1 }"


def ar1(rng, correlation, *shape):
    """Stationary along the last axis, with variance 1."""
    noise = rng.normal(size=shape)
    for at in range(1, shape[-1] * bool(correlation)):
        noise[..., at] = (
            correlation * noise[..., at - 1] + sqrt(1 - correlation**2) * noise[..., at]
        )
    return noise


def phases(*lengths):
    return (np.arange(len(lengths)) % 2).repeat(lengths)


def series(treated, outcome):
    return {"time": np.arange(1, len(treated) + 1), "phase": treated, "outcome": outcome}


def cases(starts, sessions):
    case, time = np.divmod(np.arange(len(starts) * sessions), sessions)
    phase = (time + 1 >= np.array(starts)[case]).astype(int)
    return {"case": case, "time": time + 1, "phase": phase}


def planned(count, sessions, more="", correlation=0.3):
    """The variance of untreated outcomes at B is 1, so the effect at B is the effect size."""
    return f"""design multiple_baseline
    schedule {{ cases = {count}; sessions = {sessions} }}
    times {{ A = 4; B = 10 }}
    population {{
      treatment = {{effect}}; var(level) = 0.4; var(error) = 0.6; autocorrelation = {correlation}
      {more}
    }}"""


def reversal(count, more=""):
    return f"""design reversal
    schedule {{ cases = {count}; phases = [5, 5, 5, 5] }}
    population {{
      treatment = {{effect}}; var(level) = 0.4; var(error) = 0.6; autocorrelation = 0.3; {more}
    }}"""


def both_methods(model, truth=1):
    return [Target(f"bc_smd({model})", truth), Target(f"bc_smd({model}, method = moments)", truth)]


def skewed(rng, effect):
    layout = cases([5, 8, 11] * 2, 16)
    levels, errors = rng.exponential(size=6), rng.exponential(size=96)
    outcome = sqrt(0.4) * levels[layout["case"]] + sqrt(0.6) * errors
    return layout | {"outcome": outcome + effect * layout["phase"]}


def constant_effects(rng, _):
    layout = cases([5, 8, 11, 14], 16)
    outcome = sqrt(0.4) * rng.normal(size=(4, 1)) + sqrt(0.6) * ar1(rng, 0.3, 4, 16)
    return layout | {"outcome": outcome.ravel() + layout["phase"]}


TRENDING = "trend = 0.05; treatment_trend = 0.1 * {effect}"  # 1 + (B - A) 0.1 = 1.6
VARYING = "var(treatment) = 0.25"
CASES = f"case = case; {ROLES}"
BETWEEN_CASE = [
    Simulated("3 cases, 16 sessions", planned(3, 16), both_methods("MB1")),
    Simulated("6 cases", planned(6, 16), both_methods("MB1")),
    Simulated("4 cases, autocorrelation 0.7", planned(4, 16, "", 0.7), both_methods("MB1")),
    Simulated("4 cases, effects vary", planned(4, 16, VARYING), both_methods("MB2")),
    Simulated("4 cases, common trends", planned(4, 16, TRENDING), both_methods("MB3", 1.6)),
    Simulated(
        "6 cases, trends vary",
        planned(6, 16, f"{TRENDING}; var(trend) = 0.0025"),
        both_methods("MB4", 1.6),
    ),
    Simulated(
        "6 cases, both trends vary",
        planned(6, 16, f"{TRENDING}; var(trend) = 0.0025; var(treatment_trend) = 0.0025"),
        both_methods("MB5", 1.6),
        1000,
    ),
    Simulated("3 cases, ABAB of 20", reversal(3), both_methods("TR1")),
    Simulated("4 cases, ABAB, effects vary", reversal(4, VARYING), both_methods("TR2")),
    Simulated(
        "4 cases, ABAB, decay 0.5",
        reversal(4, "decay = 0.5").replace("treatment = ", "decaying(treatment) = 2 * "),
        [Target("bc_smd(TR3)", 2)],
        1000,
    ),
    Drawn("6 cases, skewed", AB, CASES, skewed, [Target("bc_smd(MB1)", 1, None)], 500),
    Drawn(
        "4 cases, one effect", AB, CASES, constant_effects, [Target("compare(MB1, MB2)", None)], 500
    ),
]


def scores(lengths, correlation, rng, effect):
    treated = phases(*lengths)
    return series(treated, 10 + effect * treated + ar1(rng, correlation, len(treated)))


def counts(predictor, correlation, rng):
    """Poisson about a lognormal factor of mean 1, whose log has SD 0.4."""
    latent = 0.4 * ar1(rng, correlation, len(predictor)) - 0.08
    return rng.poisson(np.exp(predictor + latent))


def halved(lengths, correlation, rng, effect):
    treated = phases(*lengths)
    return series(treated, counts(log(20) + log(0.5) * effect * treated, correlation, rng))


def shares(lengths, rng, effect):
    """Beta-binomial out of 20, from a mean of 0.3."""
    treated = phases(*lengths)
    mean = expit(logit(0.3) + effect * treated)
    return series(treated, rng.binomial(20, rng.beta(10 * mean, 10 * (1 - mean))) / 20)


def rates(lengths, rng, effect):
    treated = phases(*lengths)
    return series(treated, np.exp(3 - 0.7 * effect * treated + 0.4 * rng.normal(size=len(treated))))


def one_case(data, statements, draw, targets, replicates=4000):
    return Drawn(data, statements, ROLES, draw, targets, replicates, "case")


NAP = ndtr(1 / sqrt(2))
INDICES = [
    Target("mean_difference()", 1),
    Target("within_case_smd()", 1),
    Target("percent_of_goal(goal = 15)", 20),
    Target("nap()", NAP, 0.5),
    Target("tau()", 2 * NAP - 1),
    Target("tau_bc()", 2 * NAP - 1),
]
RATIO = [Target("log_response_ratio()", log(0.5))]
CASE_LEVEL = [
    one_case("Normal, 5 + 10 sessions", AB, partial(scores, (5, 10), 0), INDICES),
    one_case("Normal, 3 + 5", AB, partial(scores, (3, 5), 0), INDICES[:4]),
    one_case("Normal, 15 + 15", AB, partial(scores, (15, 15), 0), INDICES[1:3] + INDICES[5:]),
    one_case(
        "Normal, 10 + 10, autocorrelation 0.4",
        AB,
        partial(scores, (10, 10), 0.4),
        [*INDICES[:2], INDICES[3]],
    ),
    one_case("Counts, 3 + 5", COUNTS, partial(halved, (3, 5), 0), RATIO),
    one_case("Counts, 5 + 10", COUNTS, partial(halved, (5, 10), 0), RATIO),
    one_case("Counts, 15 + 15", COUNTS, partial(halved, (15, 15), 0), RATIO),
    one_case("Counts, 12 + 12, autocorrelation 0.7", COUNTS, partial(halved, (12, 12), 0.7), RATIO),
    one_case("Shares, 5 + 10", SHARES, partial(shares, (5, 10)), [Target("log_odds_ratio()", 1)]),
    one_case(
        "Lognormal, 5 + 10",
        f"{AB}\nrecording latency",
        partial(rates, (5, 10)),
        [Target("log_median_ratio()", -0.7)],
    ),
]


def trending(lengths, correlation, rng, effect):
    treated = phases(*lengths)
    change = effect * treated * (-0.3 - 0.05 * treated.cumsum())
    return series(treated, counts(3 + 0.01 * np.arange(len(treated)) + change, correlation, rng))


def gradual(rng, effect):
    treated = phases(6, 6, 6, 6)
    built = np.convolve(treated, 0.5 ** np.arange(24))[:24] / (0.5 ** np.arange(6)).sum()
    return series(treated, counts(3 - effect * built, 0, rng))


PIECEWISE = [Target("log_response_ratio(model = piecewise, follow_up = 4)", -0.5)]
DEPENDENT = [Target("log_response_ratio(model = serial)", log(0.5))]
TRENDS = [
    one_case(
        "Counts, 5 + 10 sessions",
        COUNTS,
        partial(halved, (5, 10), 0),
        [Target("log_response_ratio(model = stable)", log(0.5))],
        2000,
    ),
    one_case(
        "Shares, 5 + 10 sessions",
        SHARES,
        partial(shares, (5, 10)),
        [Target("log_odds_ratio(model = stable)", 1)],
        2000,
    ),
    one_case("Counts with trends, 8 + 8", COUNTS, partial(trending, (8, 8), 0), PIECEWISE, 2000),
    one_case(
        "Counts with trends, 12 + 12, autocorrelation 0.7",
        COUNTS,
        partial(trending, (12, 12), 0.7),
        PIECEWISE,
        2000,
    ),
    one_case(
        "Counts, ABAB of 24, decay 0.5",
        COUNTS.replace("multiple_baseline", "reversal"),
        gradual,
        [Target("log_response_ratio(model = gradual, follow_up = 6)", -1)],
        2000,
    ),
    *(
        one_case(
            f"Counts, {length} + {length}, autocorrelation {correlation}",
            f"{COUNTS}\n{SERIAL}",
            partial(halved, (length, length), correlation),
            DEPENDENT,
            replicates,
        )
        for length, correlation, replicates in [(12, 0, 1000), (12, 0.7, 1000), (24, 0.7, 500)]
    ),
]


def stream(recording):
    """Episodes last 20 s. Interims grow from 60 s to 180 s, so prevalence falls from .25 to .1."""
    return f"""design reversal
    schedule {{ cases = 1; phases = [5, 5, 5, 5] }}
    recording {recording}
    population {{
      duration(baseline) = exponential(mean = 20 s); interim(baseline) = exponential(mean = 60 s)
      interim(treatment) = exponential(mean = 60 s + {{effect}} * 120 s)
    }}"""


def briefer(recording):
    """Episodes shorten from 60 s to 20 s."""
    return f"""design reversal
    schedule {{ cases = 1; phases = [5, 5, 5, 5] }}
    recording {recording}
    population {{
      duration(baseline) = exponential(mean = 60 s); interim(baseline) = exponential(mean = 60 s)
      duration(treatment) = exponential(mean = 60 s - {{effect}} * 40 s)
    }}"""


STEADY = "unchanged(mean_duration)"
INTERVALS = "active = 10 s, rest = 5 s, intervals = 40, scale = proportion"
STREAMS = [
    Simulated(
        "Counted, ABAB of 20",
        stream("event_count(session = 10 min, scale = count)"),
        [Target("log_incidence_ratio()", log(0.4))],
    ),
    Simulated(
        "Momentary",
        stream("momentary(session = 10 min, intervals = 40, scale = proportion)"),
        [
            Target("log_prevalence_ratio()", log(0.4)),
            Target("log_prevalence_odds_ratio()", log(1 / 3)),
            Target("log_interim_ratio()", log(1 / 3), given=STEADY),
        ],
    ),
    Simulated(
        "Timed",
        briefer("continuous(session = 10 min, scale = proportion)"),
        [Target("log_duration_ratio()", log(1 / 3), given="unchanged(mean_interim)")],
    ),
    Simulated(
        "Partial intervals (bounds)",
        stream(f"partial_interval({INTERVALS})"),
        [
            Target(
                "log_incidence_ratio()",
                log(0.4),
                given="mean_duration <= 20 s, P(interim < 10 s) <= 16%",
            ),
            Target("log_prevalence_ratio()", log(0.4), given="mean_duration >= 20 s"),
            Target("log_prevalence_odds_ratio()", log(1 / 3), given="mean_duration >= 20 s"),
            Target("log_interim_ratio()", log(1 / 3), given=f"{STEADY}, exponential(interim)"),
        ],
    ),
    Simulated(
        "Whole intervals (bounds)",
        briefer(f"whole_interval({INTERVALS})"),
        [
            Target(
                "log_duration_ratio()",
                log(1 / 3),
                given="unchanged(mean_interim), exponential(duration)",
            )
        ],
    ),
]


def records(data, recording, lengths="exponential(", replicates=1000):
    statements = f"""design interval_records
    schedule {{ sessions = 1 }}
    recording {recording}
    population {{
      duration(baseline) = {lengths}mean = 30 s); interim(baseline) = {lengths}mean = 90 s)
    }}"""
    memoryless = "exponential(duration), exponential(interim)"
    targets = [
        Target("session_prevalence()", 0.25, None, memoryless),
        Target("session_incidence()", 0.5, None, memoryless),
    ]
    return Simulated(data, statements, targets, replicates)


SIXTY, MOMENTARY = "(active = 15 s, rest = 5 s, intervals = 60", "(session = 20 min, intervals = 60"
RECORDS = [
    records("60 momentary", f"momentary{MOMENTARY}, scale = proportion)"),
    records("60 partial", f"partial_interval{SIXTY}, scale = proportion)"),
    records("60 augmented", f"augmented_interval{SIXTY})"),
    records(
        "60 partial, gamma lengths of shape 3",
        f"partial_interval{SIXTY}, scale = proportion)",
        "gamma(shape = 3, ",
        500,
    ),
]


def random_starts(rng, _):
    layout = cases(rng.integers(5, 12, 3), 16)
    return layout | {"outcome": ar1(rng, 0.5, 3, 16).ravel() + 0.1 * layout["time"]}


def random_blocks(rng, _):
    treated = rng.permuted(np.tile([0, 1], (8, 1)), axis=1).ravel()
    return series(treated, ar1(rng, 0.5, 16))


RANDOMIZED = [Target("randomization_test()", None)]
CHECKS = [
    Drawn(
        "3 random starts, trend, autocorrelation 0.5",
        f"{AB}\nassignment start_points(5..11)",
        CASES,
        random_starts,
        RANDOMIZED,
    ),
    Drawn(
        "8 random blocks, autocorrelation 0.5",
        f"design alternating\n{PHASES}\nassignment blocks(2)",
        ROLES,
        random_blocks,
        RANDOMIZED,
    ),
]
