study plan {
  design multiple_baseline
  data "../../specs/reading_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  power p = simulate(mean_difference(), effect = 5)
}
