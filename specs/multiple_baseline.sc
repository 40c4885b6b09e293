# Words read per minute by six pupils, in a simulated multiple baseline.
study reading {
  design multiple_baseline
  data "reading_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  improvement increase
  times { A = 4; B = 12 }

  estimate g = bc_smd(MB3)
  estimate overlap = nap()
}
