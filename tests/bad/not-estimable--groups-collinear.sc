study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score; covariates = [age, months] }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect()
}
