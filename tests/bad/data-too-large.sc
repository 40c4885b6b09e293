# The data are simulated.
study s {
  design multiple_baseline
  data "data/readers_stray_cell_simulated.xlsx" { case = case; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  estimate d = mean_difference()
}
