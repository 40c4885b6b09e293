study plan {
  design multiple_baseline
  schedule { cases = 4; sessions = 12 }
  population { duration(baseline) = constant(0 s); interim(baseline) = exponential(mean = 30 s) }
  check scores = expected_outcome()
}
