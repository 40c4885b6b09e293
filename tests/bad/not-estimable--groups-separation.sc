study s {
  design observational
  data "data/groups_trial.csv" { group = arm; outcome = score; covariates = [site] }
  groups { control = "control"; treatment = "tutored" }
  estimate e = average_effect(adjust = weighting) given ignorability
}
