study s {
  design generalizability(object = class, facets = [rater, day, segment within class:day])
  variances { correlation(rater) = 0.6; correlation(day) = 0.75 }
}
