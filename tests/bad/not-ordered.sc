study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  recording rating_scale(min = 12, max = 1)
  estimate g = bc_smd(MB1)
}
