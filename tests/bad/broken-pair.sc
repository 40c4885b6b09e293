study s {
  design matched_pairs
  data "data/groups_trial.csv" { group = arm; outcome = score; pair = pair }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect() given ignorability
}
