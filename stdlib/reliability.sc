# The reliability of a measurement plan: steps 1 to 5 of Raudenbush et al. (2011), for any facets.

# A reliability study: ratings of an `object` under the conditions that `facets` lists, such as
# `[rater, day, segment within class:day]`. Each is a column of the data.
design generalizability(
  object: facet,
  facets: optional(list(facet)),
  fixed: optional(list(facet)),
  rater: optional(facet)
) {
  positional object, facets
  binds ratings
  statements variances
  roles outcome
  optional study, measure
}

# A variance component, in a linear claim such as `var(rater:day) <= var(class:day) / 2`.
claim var(terms: priced_terms)

# Without a `model`, the largest that the data can estimate is fitted.
options of_facets(model: optional(model)) {
  positional model
  null none
  designs generalizability
  without_data true
  requires over_facets(model)
  let observed = observing.model(studies, model)
  let known = if(study.data, components.fitted(observed), components.stated(study.name, design, variances))
}

# Every source of variance that the object and the facets of a reliability study imply.
estimand theoretical_model {
  quantity "facets"
  null none
  designs generalizability
  without_data true
  point components.theoretical(study.name, design)
}

# The variance components that these ratings can estimate, each as a sum of those in the
# `theoretical_model`.
estimand observational_model {
  with of_facets
  quantity "cells"
  requires has_ratings()
  point components.observational(observed)
}

# The variance of each component of the `observational_model`, by restricted maximum likelihood.
estimand variance_components(model: optional(model), confidence: confidence = 95%) {
  with of_facets
  quantity "variance"
  requires has_ratings()
  point components.estimates(known, confidence)
}

# The variance of each term of the `theoretical_model`, under the claims that are `given`.
estimand split_components {
  with of_facets
  quantity "variance"
  requires has_components(claims)
  point components.split(known, claims) given any("var")
}

# The correlation between two raters of one occasion, and then between two levels of each other
# facet once those before it are averaged out.
estimand facet_correlations(model: optional(model), confidence: confidence = 95%) {
  with of_facets
  quantity "correlation"
  requires has_components(claims), has_raters()
  point components.correlations(known, claims, confidence) given any("var")
}

# The reliability of an object's mean under a measurement plan. Give a count for each facet, as in
# `rater = 4`; or `?` for one, with a `target`. `day_per_rater = 1` has each rater attend only one
# of the days.
estimand reliability(
  model: optional(model),
  error: one_of(absolute, relative) = absolute,
  replicates: solvable(count) = 1,
  nested: optional(list(facet)),
  training_correlation: optional(reliability),
  training_reduction: optional(share),
  target: optional(probability),
  confidence: confidence = 95%
) {
  with of_facets
  per_facet optional(solvable(count))
  quantity "count" when target
  requires has_components(claims), sound_plan(call)
  requires has_raters() when training_correlation != none or training_reduction != none
  point reliability.of_plan(known, call, claims) given any("var")
}
