# Pooling across cases and studies (Pustejovsky 2013, section 5.5).

options synthesis {
  binds estimates
  roles estimate, variance
  roles estimate, se
  optional study, measure, case
}

# A meta-analysis: the weighted average of results that agree in metric, level, direction and
# follow-up, or of the estimates in a synthesis's `data`. Effects are clustered by study.
estimand pool(
  results: optional(list(result)),
  method: one_of(reml, dersimonian_laird, fixed) = reml,
  robust: optional(flag),
  knapp_hartung: flag = false,
  moderators: optional(list(column)),
  subgroups: optional(column),
  leave_one_out: flag = false,
  confidence: confidence = 95%
) {
  positional results
  quantity pooled_effect
  like results
  level "study"
  requires comparable_results(results) when results
  requires has_estimates() when not results
  requires one_kind_of_error(robust, knapp_hartung)
  let effects = if(results, effects.of_results(results, names_of(results)), effects.of_table(data))
  point pooling.pool(
    study.name, effects, [method, robust, knapp_hartung, confidence], moderators, subgroups,
    leave_one_out, type_of(results)
  )
  truth truths.average(study.name, truths_of(results)) when results
}
