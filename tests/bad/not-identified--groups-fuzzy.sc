study s {
  design discontinuity(cutoff = 8, treated = above)
  data "data/groups_trial.csv" { running = age; exposure = took; outcome = score }
  estimate e = effect_at_cutoff(polynomial = 1, separate_curves = false) given continuity
}
