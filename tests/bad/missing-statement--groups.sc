study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score }
  estimate e = average_effect()
}
