study s {
  design generalizability(object = class, facets = [rater, day, segment within class:day])
  data "../../specs/classrooms_simulated.csv" { outcome = score }
  model greedy { random class + rater + class:day + class:rater:day }
  estimate parts = variance_components(greedy)
}
