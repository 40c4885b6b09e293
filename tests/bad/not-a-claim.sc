study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording partial_interval(active = 10 s, scale = percent)
  estimate e = log_prevalence_ratio() given mean_duration
}
