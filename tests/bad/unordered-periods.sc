study s {
  design crossover
  data "data/groups_trial.csv" { group = arm; outcome = score; unit = pair; period = term }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect() given no_carryover
}
