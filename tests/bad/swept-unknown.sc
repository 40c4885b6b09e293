study plan {
  design multiple_baseline
  schedule { cases = 4; sessions = 12 }
  population { treatment = 1; var(level) = 0.5; var(error) = 0.5 }
  power p = simulate(bc_smd(MB1), cases = ?, power = 80%) over cases in [4, 8]
}
