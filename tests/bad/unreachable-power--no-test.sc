study plan {
  design multiple_baseline
  schedule { cases = 1; sessions = 12 }
  population { treatment = 1; var(level) = 0.5; var(error) = 0.5 }
  improvement increase
  power p = simulate(pnd(), effect = ?, power = 80%, replicates = 50)
}
