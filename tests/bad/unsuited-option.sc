study s {
  design before_after
  data "data/groups_trial.csv" { group = arm; outcome = score; period = term }
  groups { control = "control"; treatment = "tutored" }
  periods { before = "autumn"; after = "spring" }
  estimate e = average_effect(adjust = belson, among = treated) given parallel_trends
}
