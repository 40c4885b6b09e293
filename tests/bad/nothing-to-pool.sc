synthesis review {
  estimate overall = pool()
}
