synthesis review {
  data "data/cases_labels_simulated.csv" { estimate = estimate; se = se }
  estimate overall = pool(subgroups = author)
}
