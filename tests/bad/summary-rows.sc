study s {
  design randomized
  data "data/groups_reported.csv" { group = arm; mean = mean; sd = sd; count = n }
  groups { control = "control"; treatment = "tutored" }
  estimate e = standardized_difference()
}
