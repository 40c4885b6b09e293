study s {
  power p = cluster_trial(clusters = ?, effect = ?, power = 80%)
}
