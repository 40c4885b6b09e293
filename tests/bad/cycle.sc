let first = last - 3
let last = first + 3
study reading {
  design multiple_baseline
  data "data/pupils_simulated.csv" { case = pupil; time = session; phase = phase; outcome = score }
  phases { baseline = "A"; treatment = "B" }
  times { A = first; B = last }
  estimate g = bc_smd(MB3)
}
