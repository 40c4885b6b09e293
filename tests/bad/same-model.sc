study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  check fit = compare(MB1, TR1)
}
