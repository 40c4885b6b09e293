study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  estimate e = log_odds_ratio()
}
