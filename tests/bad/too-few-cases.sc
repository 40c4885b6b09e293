study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome; where case == "Ann"
  }
  phases { baseline = "A"; treatment = "B" }
  estimate e = bc_smd(MB1)
}
