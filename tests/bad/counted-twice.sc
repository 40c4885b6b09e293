study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  estimate e = log_response_ratio()
  estimate plain = log_response_ratio(bias_correct = false)
  estimate overall = pool([e, plain])
}
