study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score; exposure = took }
  groups { control = "control"; treatment = "tutored" }
  estimate e = complier_effect() given exclusion
}
