study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome; where case != "Cy" or time > 2
  }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  estimate e = log_response_ratio()
}
