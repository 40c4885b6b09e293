study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = 1440 * session + minutes / 10; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  estimate g = bc_smd(MB1)
}
