study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome; where case == "Cy" and time > 1
  }
  phases { baseline = "A"; treatment = "B" }
  estimate e = within_case_smd()
}
