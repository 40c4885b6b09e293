# The data are simulated.
study s {
  design multiple_baseline
  data { time = 1..5; outcome = [2, 3, 7, 8] }
  phases { start(treatment) = 3 }
  estimate d = mean_difference()
}
