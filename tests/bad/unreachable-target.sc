study s {
  power p = multisite_trial(sites = 10, per_site = ?, effect = 0.5, effect_variance = 0.2, power = 90%)
}
