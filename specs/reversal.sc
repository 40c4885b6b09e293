# Per cent of each lesson spent off task by five pupils, in an ABAB design. The data are simulated.
study disruption {
  design reversal
  data "disruption_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  recording continuous(scale = percent)
  improvement decrease

  estimate immediate = bc_smd(TR1)
  estimate built_up = bc_smd(TR3)
  check effects_vary = compare(TR1, TR2)
}
