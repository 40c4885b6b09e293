study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect()
  power p = simulate(e) over sessions in [10, 20]
}
