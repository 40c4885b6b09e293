study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording continuous(scale = percent)
  improvement decrease
  estimate e = log_response_ratio(toward = increase)
}
