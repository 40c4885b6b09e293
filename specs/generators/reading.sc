# Makes reading_simulated.csv, with `sclang simulate generators/reading.sc`.
study reading {
  design multiple_baseline
  schedule { sessions = 18; starts = [5, 7, 9, 11, 13, 15] }
  population {
    level = 42; treatment = 12; treatment_trend = 0.8
    var(level) = 64; var(error) = 25; autocorrelation = 0.25
  }
}
