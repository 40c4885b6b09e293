# The power and cost of two-arm trials: step 6 of Raudenbush et al. (2011).

# Effects and variances are in units of the true outcome. `reliability` is a number, or a result of
# `reliability()`, whose bounds and interval carry over. Covariates explain the share `explained` of
# the true variance between randomised units. With a `power`, one `?` is solved for.
options of_trial(
  reliability: solvable(or_result(reliability)) = 1,
  explained: solvable(share) = 0,
  covariates: optional(solvable(whole)),
  alpha: solvable(probability) = 5%,
  power: optional(solvable(probability))
) {
  quantity "power"
  null none
  requires one_to_solve(call), is_reliability(reliability)
}

# The power of a trial that randomises units within each of several sites. With a `power`, one
# argument may be `?`, and is solved for.
estimand multisite_trial(
  sites: solvable(count),
  per_site: solvable(count),
  effect: solvable(number),
  effect_variance: optional(solvable(variance)),
  site_share: solvable(share) = 0,
  fixed_sites: flag = false
) {
  with of_trial
  point trials.of_trial(study.name, call, reliability)
}

# The power of a trial that randomises whole clusters. An outcome measured on persons needs
# `cluster_size` and `icc`. With a `power`, one argument may be `?`, and is solved for.
estimand cluster_trial(
  clusters: solvable(count),
  cluster_size: optional(solvable(count)),
  icc: optional(solvable(share)),
  effect: solvable(number),
  explained_within: optional(solvable(share))
) {
  with of_trial
  requires has_persons(call)
  point trials.of_trial(study.name, call, reliability)
}

# `choose` lists the counts of the `trial`, and of its reliability plan, that may change, with any
# limits: `[sites, per_site <= 8, rater]`. `site_cost` is paid for each site or cluster, and
# `unit_cost` for each unit in it: `300 + 80 * rater:day` adds 80 for each visit of a rater.
options of_costs(site_cost: cost = 0, unit_cost: priced_terms, choose: list(count_to_choose)) {
  positional trial
  quantity "plan"
  null none
  requires is_trial(trial)
  point optimum.best(trial, call)
}

# The plan of least cost that reaches a `power`.
estimand cheapest_plan(trial: result, power: probability) { with of_costs }

# The plan of most power that costs no more than the `budget`.
estimand strongest_plan(trial: result, budget: positive) { with of_costs }
