study reading {
  design multiple_baseline
  data "data/commas_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  estimate g = bc_smd(MB1)
}
