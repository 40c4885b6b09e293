study s {
  design generalizability(object = class, facets = [rater, day, segment within class:day])
  data "../../specs/classrooms_simulated.csv" { outcome = score }
  model crossed { random class * rater }
  estimate parts = variance_components(crossed)
}
