study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score; pretest = age }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect(adjust = reliability_corrected)
}
