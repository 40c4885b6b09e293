study s {
  design generalizability(object = essay, facets = [marker, task])
  variances {
    essay = 0.5; marker = 0.1; task = 0.1; marker:task = 0
    essay:marker + essay:task + residual = 0.6
  }
  estimate r = reliability(marker = 2, task = 2) given var(essay:task) / var(essay:marker) <= 2
}
