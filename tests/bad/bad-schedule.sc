study plan {
  design multiple_baseline
  schedule { sessions = 12; starts = [4, 8, 14] }
  population { treatment = 1; var(level) = 0.5; var(error) = 0.5 }
  power p = simulate(bc_smd(MB1), replicates = 50)
}
