study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording rating_scale(min = 1, max = 20)
  estimate e = log_response_ratio()
}
