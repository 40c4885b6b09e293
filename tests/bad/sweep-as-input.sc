study plan {
  design multiple_baseline
  data "../../specs/reading_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  sensitivity s = bc_smd(MB1) over model in [MB1, MB2]
  power p = simulate(s)
}
