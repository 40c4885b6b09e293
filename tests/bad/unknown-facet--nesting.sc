study s {
  design generalizability(object = pupil within school, facets = [item])
}
