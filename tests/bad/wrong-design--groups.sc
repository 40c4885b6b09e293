study s {
  design randomized
  data "data/groups_trial.csv" { group = arm; outcome = score }
  groups { control = "control"; treatment = "tutored" }
  estimate a = nap()
  estimate b = log_response_ratio()
  estimate c = effect_at_cutoff()
}
