study s {
  design generalizability(object = essay, facets = [marker, task])
  variances { essay = -0.5 }
}
