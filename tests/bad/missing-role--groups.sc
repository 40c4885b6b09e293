study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score }
  groups { control = "control"; treatment = "tutored" }
  estimate e = indirect_effect() given sequential_ignorability
}
