study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  improvement by aim { "less" = decrease; "more" = increase }
  estimate e = log_response_ratio()
  estimate overall = pool(e)
}
