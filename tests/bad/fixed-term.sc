study s {
  design generalizability(object = essay, facets = [trait], fixed = [trait])
  variances { essay = 0.5; trait = 0.1; residual = 0.4 }
}
