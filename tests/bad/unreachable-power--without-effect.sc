study plan {
  design multiple_baseline
  schedule { cases = 12; sessions = 12 }
  population { treatment_trend = 2; trend = 1; var(level) = 1; var(error) = 1; autocorrelation = -0.5 }
  power p = simulate(bc_smd(MB1), effect = ?, power = 80%, replicates = 50)
}
