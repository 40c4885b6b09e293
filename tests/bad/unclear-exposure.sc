study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score; exposure = sessions }
  groups { control = "control"; treatment = "tutored" }
  estimate e = intention_to_treat()
}
