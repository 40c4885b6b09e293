# Makes meta_analysis_simulated.csv. Study sN is `sclang simulate generators/meta_analysis.sc
# --study sN --seed N`; the seven are stacked, with columns for the study and its procedure, and
# outcomes rounded to one decimal. Treatment makes disruption rarer; in s7, lapses from engagement.

study s1 {
  design reversal
  recording event_count(session = 15 min, scale = count)
  schedule { cases = 3; phases = [6, 5, 5, 5] }
  population {
    duration(baseline) = gamma(shape = 2, mean = 25 s)
    interim(baseline) = exponential(mean = 60 s); interim(treatment) = exponential(mean = 200 s)
  }
}

study s2 {
  design reversal
  recording event_count(session = 10 min, scale = count)
  schedule { cases = 3; phases = [6, 5, 5, 5] }
  population {
    duration(baseline) = gamma(shape = 2, mean = 25 s)
    interim(baseline) = exponential(mean = 50 s); interim(treatment) = exponential(mean = 330 s)
  }
}

study s3 {
  design reversal
  recording continuous(session = 10 min, scale = percent)
  schedule { cases = 4; phases = [6, 5, 5, 5] }
  population {
    duration(baseline) = gamma(shape = 2, mean = 25 s)
    interim(baseline) = exponential(mean = 45 s); interim(treatment) = exponential(mean = 130 s)
  }
}

study s4 {
  design reversal
  recording momentary(intervals = 60, session = 15 min, scale = percent)
  schedule { cases = 3; phases = [6, 5, 5, 5] }
  population {
    duration(baseline) = gamma(shape = 2, mean = 25 s)
    interim(baseline) = exponential(mean = 70 s); interim(treatment) = exponential(mean = 380 s)
  }
}

study s5 {
  design reversal
  recording partial_interval(active = 10 s, intervals = 60, scale = percent)
  schedule { cases = 4; phases = [6, 5, 5, 5] }
  population {
    duration(baseline) = gamma(shape = 2, mean = 25 s)
    interim(baseline) = exponential(mean = 60 s); interim(treatment) = exponential(mean = 240 s)
  }
}

study s6 {
  design reversal
  recording partial_interval(active = 10 s, intervals = 60, scale = percent)
  schedule { cases = 3; phases = [6, 5, 5, 5] }
  population {
    duration(baseline) = gamma(shape = 2, mean = 25 s)
    interim(baseline) = exponential(mean = 80 s); interim(treatment) = exponential(mean = 250 s)
  }
}

study s7 {
  design reversal
  recording whole_interval(active = 10 s, intervals = 60, scale = percent)
  schedule { cases = 3; phases = [6, 5, 5, 5] }
  population {
    interim(baseline) = gamma(shape = 2, mean = 25 s)
    duration(baseline) = exponential(mean = 55 s); duration(treatment) = exponential(mean = 260 s)
  }
}
