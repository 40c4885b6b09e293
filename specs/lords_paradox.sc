# Groups that nobody randomised, and Lord's paradox.
# Weaker readers enrolled in a programme, and the adjustments disagree on whether it helped.
# The data are simulated, with a true effect of 3 points and a reliability of 0.6.
study programme {
  design observational
  data "lords_paradox_simulated.csv" { group = programme; pretest = autumn; outcome = spring }
  groups { control = "not enrolled"; treatment = "enrolled" }

  # Gain scores rest on parallel trends and the others on ignorability. Both can hardly hold when
  # the groups start apart, so each row names its own claim.
  estimate effect = average_effect(among = treated, reliability = 0.6) given ignorability
  sensitivity tour = effect given parallel_trends over adjust in [
    none, gain, ancova, reliability_corrected, validity_corrected, belson
  ]
}
