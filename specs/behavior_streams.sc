# What observers would record of behaviour that we describe.
# Every figure is simulated or exact.

# Pustejovsky (2013), section 7.2.2: the behaviour fills more of the time under treatment, and
# yet its partial-interval scores fall.
study misleading {
  design reversal
  schedule { cases = 1; phases = [8, 8, 8, 8] }
  recording partial_interval(active = 15 s, rest = 5 s, intervals = 60, scale = proportion)
  population {
    duration(baseline) = gamma(shape = 2, mean = 6 s)
    interim(baseline) = gamma(shape = 3, mean = 12 s)
    duration(treatment) = gamma(shape = 2, mean = 20 s)
    interim(treatment) = gamma(shape = 3, mean = 30 s)
  }

  check scores = expected_outcome()
  power bounds = simulate(log_prevalence_ratio()) given mean_duration >= 6 s
}

# Pupils differ in how often they leave their seats, and in how much treatment helps.
study out_of_seat {
  design multiple_baseline
  schedule { cases = 5; sessions = 15 }
  recording momentary(session = 15 min, intervals = 45, scale = percent)
  improvement decrease
  population {
    duration(baseline) = exponential(mean = 30 s)
    interim(baseline) = exponential(mean = 1 min)
    var(interim, by = case) = 0.3
    treatment = -0.7
    var(treatment) = 0.1
  }

  power pooled = simulate(pool(log_prevalence_odds_ratio(), knapp_hartung = true))
}

# How well the intervals of one session recover a prevalence of 25% and 0.5 episodes a minute.
study recovery {
  design interval_records
  schedule { sessions = 1 }
  recording augmented_interval(active = 15 s, rest = 5 s, intervals = 60)
  population {
    duration(baseline) = exponential(mean = 30 s)
    interim(baseline) = exponential(mean = 90 s)
  }
  assume memoryless { exponential(duration); exponential(interim) }

  power prevalence = simulate(session_prevalence(), replicates = 500) given memoryless
  power incidence = simulate(session_incidence(), replicates = 500) given memoryless
}
