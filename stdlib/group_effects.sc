# Causal effects in group designs. An estimand names its `analysis`, which is run on the data and,
# for the true value in a simulation, on the population.

options group_analysis {
  let estimated = groups.answer(studies, chosen("analysis"))
  let adjustable = has(study, "pretest", "covariates", "categories")
  truth groups.truth(studies, chosen("analysis"))
}

# Errors are robust by default, and clustered by any `cluster`, or else by a `unit` that repeats.
options group_errors(
  se:one_of(hc2, hc0, hc1, hc3, classical) = hc2, confidence:confidence = 95%
) {
  with group_analysis
  let errors = [se, confidence]
}

# The average effect of treatment in a group design, in the outcome's units. With an `exposure`, it
# is the effect of receiving treatment, which has only bounds.
estimand average_effect(
  adjust:optional(
    one_of(
      none, gain, ancova, reliability_corrected, validity_corrected, belson, weighting, subclasses,
      nearest, optimal
    )
  ),
  among:one_of(everyone, treated) = everyone,
  reliability:optional(share),
  corrected_in:one_of(within_group, total_sample) = within_group,
  subclasses:count = 5,
  distance:one_of(propensity, mahalanobis) = propensity,
  min:optional(score),
  max:optional(score)
) {
  with group_errors, reporting
  designs randomized, observational, matched_pairs, instrumental, before_after, crossover
  let chose_exposure = has(study, "exposure")
  let two_groups = design in [randomized, observational] and not chose_exposure
  let adjustment = either(adjust, if(adjustable and not chose_exposure, "ancova", "none"))
  let by_propensity = adjustment in ["weighting", "subclasses", "nearest", "optimal"]
  let balancing = [
    adjustment, among, if(adjustment == "subclasses", subclasses, none),
    if(adjustment in ["nearest", "optimal"], distance, none)
  ]
  let correction = [
    if(adjustment == "reliability_corrected", reliability, none),
    if(adjustment in ["reliability_corrected", "validity_corrected"], corrected_in, none)
  ]
  requires has_roles("outcome", "group") when two_groups
  requires suits_design(adjustment, among)
  requires one_reliability(reliability) when adjustment == "reliability_corrected"
  requires both_limits(min, max) when chose_exposure
  analysis groups.adjusted(adjustment, among, correction, errors) when two_groups
  analysis groups.balanced(balancing, confidence) when two_groups and by_propensity
  analysis groups.pairs(confidence) when design == matched_pairs
  analysis groups.changes(adjustment, errors) when design == before_after
  analysis groups.balanced_changes(
    balancing, confidence
  ) when design == before_after and by_propensity
  analysis groups.crossover(errors) when design == crossover
  analysis groups.bounds(true, [min, max], errors) when chose_exposure
  point estimated when design == randomized and two_groups
  point estimated when design == observational and adjustment == "gain" given parallel_trends
  point estimated when design in [observational, matched_pairs] given ignorability
  point estimated when design == before_after given parallel_trends
  point estimated when design == crossover given no_carryover
  bounds estimated when design == randomized and chose_exposure given exclusion
  bounds estimated when design == instrumental and not adjustable given as_if_random, exclusion
  bounds groups.answer(studies, groups.bounds(false, [min, max], errors)) when chose_exposure
}

# Hedges' g: the average effect in standard deviations, from rows or from reported summaries. It
# pools with `bc_smd`. An adjustment changes the difference and not the standard deviation.
estimand standardized_difference(adjust:optional(one_of(none, ancova))) {
  with group_errors, reporting
  metric standardized_mean_difference
  level "study"
  designs randomized, observational
  let adjustment = either(adjust, if(design == observational and adjustable, "ancova", "none"))
  let from_rows = has(study, "outcome")
  requires has_roles("group") when from_rows
  requires suits_summaries(se) when not from_rows
  requires has_roles("outcome", ["covariates", "pretest", "categories"]) when adjustment == "ancova"
  analysis groups.standardized(adjustment, errors) when from_rows
  analysis groups.summarized(errors) when not from_rows
  point estimated when design == randomized
  point estimated when design == observational given ignorability
}

options non_parallel_lines {
  with group_errors
  designs randomized, observational
  requires has_roles("outcome", ["group", "predictor"], ["moderator", "pretest"])
  point estimated when design == randomized
  point estimated when design == observational given ignorability
}

# The effect for those with one value of the `moderator`, or else of the `pretest`, and the values
# at which it is significant (the Johnson-Neyman boundaries).
estimand conditional_effect(
  at:optional(score),
  at_the:one_of(overall_mean, treated_mean, center_of_accuracy) = overall_mean
) {
  with non_parallel_lines
  analysis groups.conditional(if(at == none, at_the, at), errors)
}

# How much the effect grows with each unit of the moderator or pretest.
estimand moderation {
  with non_parallel_lines
  analysis groups.moderation(errors)
}

# The part of the effect that passes through the `mediator`.
estimand indirect_effect(
  interval:one_of(bootstrap, delta) = bootstrap, resamples:draws = 2_000, seed:whole = 1
) {
  with group_errors
  designs randomized, observational
  requires has_roles("outcome", ["group", "predictor"], "mediator")
  analysis groups.mediation(if(interval == "bootstrap", [resamples, seed], [0, 0]), errors)
  point estimated given sequential_ignorability
}

# The total effect on the outcome in a path model with no loops, route by route, with the parts of
# the correlation that each explains.
estimand path_effect(equations:list(equation), cause:optional(column), standardized:flag = false) {
  with group_errors
  designs randomized, observational
  requires has_roles("outcome"), one_equation_each(equations)
  requires has_roles(["group", "predictor"]) when not cause
  analysis groups.paths(equations, cause, standardized, errors)
  point estimated given sequential_ignorability
}

# The effect of being assigned to treatment, whatever was then received.
estimand intention_to_treat {
  with group_errors, reporting
  designs randomized
  requires has_roles("outcome")
  analysis groups.intention_to_treat(errors)
  point estimated
}

options with_exposure {
  with group_errors, reporting
  designs randomized
  requires has_roles("outcome", "exposure")
}

# Those who received treatment against those who did not, whatever they were assigned.
estimand as_treated {
  with with_exposure
  analysis groups.as_treated(errors)
  point estimated given ignorability
}

# The groups compared among those who received what they were assigned.
estimand per_protocol {
  with with_exposure
  analysis groups.per_protocol(errors)
  point estimated given ignorability
}

# The effect of the exposure among those whom the assignment or the instruments move: the Wald
# ratio, or two-stage least squares. With weak instruments the interval is Anderson and Rubin's.
estimand complier_effect {
  with with_exposure
  designs instrumental
  analysis groups.compliers(errors)
  point estimated when design == randomized given exclusion, monotonicity
  point estimated when design == instrumental given as_if_random, exclusion, monotonicity
}

# The effect of a unit of `exposure` in a trial that only encouraged it. It needs `exclusion`, or
# else a `direct_effect`.
estimand encouragement_effect(direct_effect:optional(score)) {
  with with_exposure
  analysis groups.encouragement(either(direct_effect, 0), errors)
  point estimated when direct_effect == none given exclusion, constant_effect
  point estimated when direct_effect != none given constant_effect
}

# The gain in effect for each unit of compliance, in a placebo trial whose `exposure` measures
# compliance in both arms.
estimand dose_response {
  with with_exposure
  analysis groups.dose_response(errors)
  point estimated given same_compliance_rank
}

# The effect of the exposure on an outcome that also affects it, and the effect in return.
estimand simultaneous_effect {
  with group_errors
  designs instrumental
  requires has_roles("outcome_instruments")
  analysis groups.simultaneous(errors)
  point estimated given as_if_random, exclusion, constant_effect
}

# The effect for those at the cutoff: local linear with a robust bias-corrected interval, or with
# `polynomial` a global fit of that order. If anyone broke the rule, it needs `monotonicity` too.
estimand effect_at_cutoff(
  bandwidth:optional(positive),
  kernel:one_of(triangular, uniform) = triangular,
  polynomial:optional(count),
  separate_curves:flag = true,
  se:one_of(hc2, hc0, hc1, hc3, nn, classical) = hc2
) {
  with group_errors, reporting
  designs discontinuity
  requires suits_cutoff(polynomial, se)
  analysis groups.local_jump(design, bandwidth, kernel, errors) when not polynomial
  analysis groups.global_jump(design, polynomial, separate_curves, errors) when polynomial
  point estimated when has(study, "exposure", "group") given continuity, monotonicity
  point groups.answer(studies, groups.sharp_only(chosen("analysis"))) given continuity
}
