study plan {
  design multiple_baseline
  schedule { cases = 3; sessions = 12; starts = [4, 6, 8, 10] }
  population { treatment = 1; var(level) = 0.5; var(error) = 0.5 }
  power p = simulate(bc_smd(MB1), replicates = 50)
}
