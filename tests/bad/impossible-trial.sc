study s {
  power p = cluster_trial(clusters = 2, effect = 0.5)
}
