# Effects that compare with those of group experiments (Pustejovsky 2013, chapters 2 and 3).

# The between-case standardised mean difference, g: the effect of treatment over the standard
# deviation of untreated cases, as a group experiment would find it. It needs two or more cases on
# one scale. With trends, treatment starts just after time A and the outcome is measured at time B
# (see `times`). A decaying effect is taken at its full size.
estimand bc_smd(
  model: model,
  method: one_of(reml, moments) = reml,
  information: one_of(expected, average) = expected,
  correction: one_of(hedges, twice) = hedges,
  interval: one_of(symmetric, noncentral) = symmetric,
  follow_up: optional(positive)
) {
  with reporting
  metric standardized_mean_difference
  level "study"
  designs multiple_baseline, multiple_probe, reversal, alternating
  requires has_role(outcome), varies_between_units(model), causal_terms(model), has_effect(model)
  requires suits_moments(model) when method == moments
  requires suits_correction(information, correction) when method == reml
  follow_up either(follow_up, B - A) when has_term(model, treatment_trend)
  let horizon = [follow_up, A, B]
  let cases = panels.cases(studies, model.formula)
  point between_case.by_likelihood(
    between_case.fit(cases), horizon, information, correction, interval, confidence
  ) when method == reml
  point between_case.by_moments(cases, horizon, interval, confidence) when method == moments
  fitted model.formula
  truth truths.between_case(drawn, studies, horizon)
}

# Whether the larger of two models with the same fixed terms fits better: a likelihood ratio
# test if one is a special case of the other, and each model's AIC.
estimand compare(first: model, second: model) {
  quantity likelihood_ratio
  designs multiple_baseline, multiple_probe, reversal, alternating
  requires has_role(outcome), has_levels(first), has_levels(second)
  requires causal_terms(first), causal_terms(second), comparable_likelihoods(first, second)
  point comparison.compare(
    between_case.fit(panels.cases(studies, first.formula)),
    between_case.fit(panels.cases(studies, second.formula)),
    first.name, second.name
  )
  fitted second.formula
}
