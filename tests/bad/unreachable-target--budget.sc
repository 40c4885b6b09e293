study s {
  power p = multisite_trial(sites = 10, per_site = 4, effect = 0.5, effect_variance = 0.2)
  power best = strongest_plan(p, budget = 500, choose = [sites], unit_cost = 300)
}
