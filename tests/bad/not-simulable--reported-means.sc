study plan {
  design multiple_baseline
  data "data/simulation_means.csv" { phase = phase; mean = mean; sd = sd; count = n }
  phases { baseline = "A"; treatment = "B" }
  estimate change = mean_difference()
  power p = simulate(change)
}
