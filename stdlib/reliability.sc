# The reliability of a measurement plan: steps 1 to 5 of Raudenbush et al. (2011), for any facets.

# Ratings of an `object` under the conditions that `facets` lists, such as
# `[rater, day, segment within class:day]`. Each is a column of the data. The levels of `fixed`
# facets are the only ones of interest. `rater` names the raters' facet, if it is not called that.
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

# Step 1. Every source of variance that the object and the facets imply.
estimand theoretical_model {
  quantity "facets"
  null none
  designs generalizability
  without_data true
  point components.theoretical(study.name, design)
}

# Step 2. The components that these data can estimate, each as a sum of theoretical ones.
estimand observational_model {
  with of_facets
  quantity "cells"
  requires has_ratings()
  point components.observational(observed)
}

# The variance of each component of the observational model, by REML.
estimand variance_components(model: optional(model), confidence: confidence = 95%) {
  with of_facets
  quantity "variance"
  requires has_ratings()
  point components.estimates(known, confidence)
}

# Step 3. The variance of each theoretical term under the claims that are `given`: a point where
# they split its sum, and otherwise sharp bounds.
estimand split_components {
  with of_facets
  quantity "variance"
  requires has_components(claims)
  point components.split(known, claims) given any("var")
}

# The correlation between two raters of one occasion, and then between two levels of each other
# facet once those before it are averaged out (equations 6 and 7).
estimand facet_correlations(model: optional(model), confidence: confidence = 95%) {
  with of_facets
  quantity "correlation"
  requires has_components(claims), has_raters()
  point components.correlations(known, claims, confidence) given any("var")
}

# Step 4. The reliability of an object's mean under a plan, as a point or as sharp bounds. Give a
# count for each facet, as in `rater = 4`; or `?` for one, with a `target`. `day_per_rater = 1` has
# each rater attend only one of the days, and `nested = rater within class` gives each class raters
# of its own. `replicates` repeats each rating. Relative `error` omits what all objects share.
# Training raises the raters' correlation to `training_correlation`, or removes the share
# `training_reduction` of every variance that involves them.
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
