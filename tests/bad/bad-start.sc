# The data are simulated.
study s {
  design multiple_baseline
  data "data/readers_wide_simulated.csv" { case = heading; time = session; outcome = [Ann, Bob] }
  phases { start(treatment, "Ann") = 3 }
  estimate d = mean_difference()
}
