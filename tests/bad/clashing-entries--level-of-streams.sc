study plan {
  design multiple_baseline
  schedule { cases = 4; sessions = 12 }
  population { duration(baseline) = constant(0 s); interim(baseline) = exponential(mean = 30 s); var(level) = 1 }
  recording event_count(session = 10 min, scale = count)
  power p = simulate(log_response_ratio())
}
