study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  model own { fixed level + treatmnet; random level by case }
  estimate g = bc_smd(own)
}
