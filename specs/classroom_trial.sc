# Planning a trial of classroom quality, on a budget.
# The variances are those of Table 5 in Raudenbush et al. (2011); the costs are invented.

study measuring {
  design generalizability(object = class, facets = [rater, day, segment within class:day])
  variances {
    class = 0.11
    rater = 0.29
    day = 0.07
    class:rater = 0.12
    class:day + rater:day + class:rater:day = 0.14
    segment + rater:segment = 0.38
  }
  estimate usual = reliability(rater = 2, day = 2, segment = 4)
}

study trial {
  power within_schools = multisite_trial(sites = 15, per_site = 6, effect = 0.75,
    effect_variance = 0.05, reliability = measuring.usual)
  power whole_classes = cluster_trial(clusters = 90, effect = 0.75, reliability = measuring.usual)

  # Each class costs 600, each visit by a rater 90, and each segment that a rater scores 15.
  power cheapest = cheapest_plan(
    within_schools, power = 80%, choose = [sites, per_site <= 8, rater, day, segment <= 8],
    site_cost = 4000, unit_cost = 600 + 90 * rater:day + 15 * rater:segment
  )
  power strongest = strongest_plan(
    within_schools, budget = 200_000, choose = [sites, per_site <= 8, rater, day, segment <= 8],
    site_cost = 4000, unit_cost = 600 + 90 * rater:day + 15 * rater:segment
  )
}
