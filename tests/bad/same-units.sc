study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score; cluster = room }
  phases { baseline = "A"; treatment = "B" }
  model own { fixed level + treatment; random level by case; random level by cluster }
  estimate g = bc_smd(own)
}
