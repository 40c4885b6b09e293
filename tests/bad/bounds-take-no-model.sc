study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  recording partial_interval(active = 10 s, intervals = 100, scale = percent)
  estimate g = log_prevalence_ratio(model = piecewise) given mean_duration >= 10 s
}
