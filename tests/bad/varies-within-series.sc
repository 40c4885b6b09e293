study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  improvement by better { "up" = increase; "down" = decrease }
  estimate overlap = nap()
}
