study s {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome
  }
  phases { baseline = "A"; treatment = "B" }
  model aimed { fixed level + treatment + aim + method; random level by case }
  estimate e = bc_smd(aimed)
}
