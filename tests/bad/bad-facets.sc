study s {
  design generalizability(object = essay, facets = [marker within task, task within marker])
}
