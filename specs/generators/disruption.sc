# Makes disruption_simulated.csv, with `sclang simulate generators/disruption.sc`.
study disruption {
  design reversal
  schedule { cases = 5; phases = [6, 7, 6, 7] }
  population {
    level = 48; decaying(treatment) = -22; decay = 0.45
    var(level) = 49; var(error) = 25; autocorrelation = 0.2
  }
}
