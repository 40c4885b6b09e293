study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; mean = score; sd = age; count = minutes }
  phases { baseline = "A"; treatment = "B" }
  estimate g = bc_smd(MB1)
}
