study plan {
  design multiple_baseline
  schedule { cases = 4; sessions = 12 }
  population { decaying(treatment, decay = 0.5) = 1; var(error) = 1 }
  power p = simulate(bc_smd(MB1), replicates = 50)
}
