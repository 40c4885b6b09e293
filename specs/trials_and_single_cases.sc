# Pooling randomised trials with a single-case study.
# All are on the scale of Hedges' g. The data are simulated.
use "multiple_baseline.sc"  # the single-case study `reading`

study tutoring {
  design randomized
  data "tutoring_simulated.csv" { group = offer; outcome = after }
  groups { control = "waitlist"; treatment = "tutoring" }
  improvement increase

  estimate g = standardized_difference()
}

# Four more trials, known only by the figures that they report.
study reported {
  design randomized
  data "trials_simulated.csv" {
    study = trial
    mean = mean; sd = sd; count = n
    control_mean = control_mean; control_sd = control_sd; control_count = control_n
  }
  improvement increase

  estimate g = standardized_difference()
}

synthesis review {
  estimate overall = pool([tutoring.g, reported.g, reading.g])
}
