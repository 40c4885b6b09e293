study s {
  design generalizability(object = essay, facets = [marker, measure])
}
