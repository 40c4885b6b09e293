study s {
  design observational
  data "data/groups_trial.csv" { group = arm; outcome = score; pretest = age }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect(adjust = gain)
}
