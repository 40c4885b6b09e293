study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  improvement by aim { "less" = decrease; "more" = increase }
  estimate e = bc_smd(MB1)
}
