study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  estimate g = log_response_ratio(model = MB1)
}
