study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  estimate g = bc_smd(MB1)
}
