"""Programs that between them have every kind of node, and estimands as a host would write them."""

import numpy as np

import sclang

EVERYTHING = """
let rest = 5 s
let n = 3
let lag = 0.3
model fading {
  fixed level + decaying(treatment, decay = lag) + `age in years`; random level by case
}
assume long { mean_duration >= rest * n; P(interim > 20 s) >= 80% }

study mixed {
  let rest = 2 s
  let words = ["A", 1]
  let sd = pooled
  design reversal
  data "a b.csv" {
    sheet = ["One", "Two"]; case = `n`; time = round(day) - -1; phase = `true`; outcome = y / 2
    missing = ["-", -99]; where not (site in words or day > n * 2) and kind != "x"
  }
  phases { baseline = words; treatment = "B"; ignore = "probe" }
  recording by how {
    "pir" = partial_interval(active = minutes(length) / n / 10 + rest, rest = rest, scale = percent)
    ["mts", 2] = momentary(scale = percent, session = 0.5 h)
  }
  improvement by how { "pir" = decrease; ["mts", 2] = increase }
  estimate d = within_case_smd(sd = sd)
  estimate g = bc_smd(fading) over lag in [0.1, 0.2], model in [fading, TR1]
  estimate ratio = log_prevalence_ratio() given long over n in 2..4
}

study wide {
  design multiple_baseline
  data "wide.xlsx" { time = session; outcome = Ann..Zoe; case = heading }
  phases { start(treatment, "Ann") = 6; start(treatment, ["Bob", "Zoe"]) = [n * 3] }
  times { A = -2; B = 9 }
  assignment start_points([4, 6, 9])
  estimate g = bc_smd(MB2, follow_up = 3)
  check test = randomization_test()
}

study typed {
  design reversal
  data { phase = ["A", "B"]; outcome = [[1, -2.5, NA], [4, 1e-7, 6]] }
  phases { baseline = "A"; treatment = "B" }
  estimate d = mean_difference()
}

study planned {
  let length = 10 s
  design reversal
  recording partial_interval(active = length, intervals = 30, scale = proportion)
  schedule { cases = 1; phases = [4, 4] }
  population { duration(baseline) = gamma(2, 6 s); interim(baseline) = exponential(1 min) }
  power p = simulate(log_prevalence_ratio()) given mean_duration >= 5 s over length in [5 s, 1 min]
  power q = simulate(mean_difference()) over rest in [0 s, 2 s], phases in [[3, 3], [5, 5]]
  power r = simulate(mean_difference()) over duration(baseline) in [constant(8 s)]
}

study normal {
  design multiple_baseline
  schedule { cases = ?; sessions = 12 }
  population { treatment = 1; var(error) = 1; var(level) = 0.5
    var(treatment) = 0.1; cov(level, treatment) = 0 }
  power p = simulate(bc_smd(MB1), power = 80%) over autocorrelation in [-0.2, 0.2]
}

study rated {
  design generalizability(object = class, facets = [rater, day within class])
  variances { class = 0.3; rater = 0.1; class:rater = 0.1; day + rater:day = 0.2 }
  estimate r = reliability(rater = 2, day = 2) given 2 * var(day) - var(rater:day) >= 0.01
  power trial = multisite_trial(sites = 20, per_site = 6, effect = 0.5,
    effect_variance = 0, reliability = r)
  power best = cheapest_plan(trial, power = 80%,
    unit_cost = 30 + (n + 8 * rater:day), choose = [sites, rater <= 4])
}

synthesis review { estimate all = pool([wide.g]) }
"""

READING = """study reading {
  design multiple_baseline
  data "reading_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  improvement increase
  %s
}"""


def welch(first, second, scale=1):
    variances = [np.var(own, ddof=1) / len(own) for own in (first, second)]
    df = sum(variances) ** 2 / (
        variances[0] ** 2 / (len(first) - 1) + variances[1] ** 2 / (len(second) - 1)
    )
    value = second.mean() - first.mean()
    return sclang.Estimate(scale * value, abs(scale) * np.sqrt(sum(variances)), df=df)


def change(series, scale):
    return welch(series.baseline, series.treatment, scale)


def true_change(truth, scale):
    return scale * (truth.treated_mean - truth.untreated_mean)


CHANGE = sclang.Estimand(
    """
    # The change in the mean,
    # times `scale`.
    estimand change(scale: number = 1) { with each_series; metric change }
    """,
    change,
    true_change,
)
