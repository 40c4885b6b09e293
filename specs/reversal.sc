# An ABAB design with five pupils.
# The outcome is the per cent of each lesson spent off task. The data are simulated.
study disruption {
  design reversal
  data "disruption_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  recording continuous(scale = percent)
  improvement decrease

  estimate immediate = bc_smd(TR1)
  estimate built_up = bc_smd(TR3)
  check effects_vary = compare(TR1, TR2)
  # With improvement positive, to pool with studies whose outcome should rise.
  estimate g = bc_smd(TR1, toward = increase)
}
