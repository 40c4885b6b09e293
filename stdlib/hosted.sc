# The data that the function behind a host's estimand can take. See docs/embedding.md.

# One row for each series, from a function of that series.
options each_series {
  with within_series, reporting
  requires has_role(outcome)
  point hosted.each_series(recorded, call)
  truth hosted.true_of_series(drawn, recorded, call) when has_truth(call)
}

# One row for each study, from a function of all its series.
options all_series {
  with reporting
  level "study"
  designs multiple_baseline, multiple_probe, reversal, alternating, changing_criterion
  requires has_role(outcome)
  point hosted.all_series(studies, call)
  truth hosted.true_of_cases(drawn, studies, call) when has_truth(call)
}

# One row for each study, from a function of its treatment and control groups.
options both_groups {
  with reporting
  level "study"
  designs randomized, observational
  requires has_roles("outcome", "group")
  point hosted_groups.answer(studies, call)
  truth hosted_groups.truth(studies, call)
}

# An estimand that states its own `direction` has to know which way is better.
options directed {
  requires declared(improvement)
}
