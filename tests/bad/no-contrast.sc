study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = early
  }
  phases { baseline = "A"; treatment = "B" }
  estimate e = bc_smd(MB1)
}
