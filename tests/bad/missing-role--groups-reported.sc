study s {
  design randomized
  data "data/groups_reported.csv" { group = arm; mean = mean; sd = sd; count = n; where n > 19 }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect()
}
