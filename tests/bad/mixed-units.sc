study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(session = 10 min + 30)
  estimate g = bc_smd(MB1)
}
