study s {
  power p = multisite_trial(sites = 10, per_site = 4, effect = 0.5, effect_variance = 0.2, power = 80%)
}
