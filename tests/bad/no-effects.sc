study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome; where time == 1 or time == 6
  }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  estimate e = pool(log_response_ratio())
}
