study plan {
  design interval_records
  schedule { sessions = 500 }
  population { duration(baseline) = constant(0 s); interim(baseline) = exponential(mean = 30 s) }
  recording momentary(session = 1 h, intervals = 3_600)
  power p = simulate(session_prevalence()) given exponential(duration), exponential(interim)
}
