study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score; where session > 10 }
  phases { baseline = "A"; treatment = "B" }
  estimate g = bc_smd(MB1)
}
