study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  recording by method { "count" = event_count(scale = count); "timed" = continuous(scale = percent) }
  estimate e = bc_smd(MB1)
}
