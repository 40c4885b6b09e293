study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording partial_interval(active = 10 s, scale = percent)
  assume bouts { mean_duration >= 1 min; mean_duration <= 30 s }
  estimate e = log_prevalence_ratio() given bouts
}
