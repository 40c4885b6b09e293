# Effect sizes within each series, on the scores as recorded.

# `by` says what is compared: all baseline with all treatment, each pair of phases in turn, or
# baseline with each treatment label or criterion (the default in an alternating design).
options within_series(by: optional(one_of(condition, phase_pair, treatment))) {
  level case
  designs multiple_baseline, multiple_probe, reversal, alternating, changing_criterion
  requires has_role(time) when by == phase_pair
  let recorded = pairs.compared(data, by)
}

options overlap {
  with within_series
  requires declared(improvement), has_role(outcome)
  direction increase
  let improving = pairs.compared(scales.higher_is_better(data), by)
}

# Each condition's mean, standard deviation and number of observations, and the change in the mean.
estimand mean_difference(confidence: confidence = 95%) {
  with within_series
  point indices.mean_difference(recorded, confidence)
  truth truths.difference(drawn, recorded)
}

# The change in a series' mean, in its own standard deviations. It does not compare with a group
# experiment's; `bc_smd` does.
estimand within_case_smd(sd: one_of(baseline, pooled) = baseline, bias_correct: flag = true) {
  with within_series, reporting
  metric if(sd == baseline, within_case_smd, pooled_within_case_smd)
  point indices.within_case_smd(recorded, sd, bias_correct, confidence)
  truth truths.within_case_smd(drawn, recorded, sd)
}

# How much of the way from the baseline mean to `goal` the treatment mean has come, in percent.
estimand percent_of_goal(
  goal: per_series(score),
  se: one_of(delta, no_covariance) = delta,
  confidence: confidence = 95%
) {
  with within_series
  metric percent_of_goal
  direction increase
  point indices.percent_of_goal(recorded, goal, se, confidence)
}

# Non-overlap of all pairs (NAP): the chance that a treatment score is better than a baseline score.
# With no change it is 0.5.
estimand nap(se: one_of(unbiased, hanley, null) = unbiased, confidence: confidence = 95%) {
  with overlap
  metric nap
  null 0.5
  point indices.all_pairs(improving, nap, se, confidence)
  truth truths.all_pairs(drawn, recorded, nap)
}

# The share of pairs of a baseline and a treatment score that improve, less the share that worsen.
# It is `nap` on a scale from -1 to 1.
estimand tau(se: one_of(unbiased, hanley, null) = unbiased, confidence: confidence = 95%) {
  with overlap
  metric tau
  point indices.all_pairs(improving, tau, se, confidence)
  truth truths.all_pairs(drawn, recorded, tau)
}

# Tau-U: `tau` less the trend within the baseline. With its default denominator it can pass -1 or 1.
estimand tau_u(denominator: one_of(mn, all_pairs) = mn) {
  with overlap
  point indices.tau_u(improving, denominator)
}

# Baseline-corrected Tau: `tau` once the baseline's slope is taken from both phases.
estimand tau_bc(
  variant: one_of(nonoverlap, kendall) = nonoverlap,
  se: one_of(unbiased, hanley, null) = unbiased,
  confidence: confidence = 95%
) {
  with overlap
  metric if(variant == kendall, kendall_tau_bc, tau_bc)
  point indices.tau_bc(improving, variant, if(variant == kendall, unbiased, se), confidence)
}

# Percentage of non-overlapping data (PND): the share of treatment scores that are better than every
# baseline score.
estimand pnd {
  with overlap
  point indices.overlap(improving, pnd)
}

# Percentage exceeding the median (PEM): the share of treatment scores that are better than the
# baseline median.
estimand pem {
  with overlap
  point indices.overlap(improving, pem)
}

# Percentage of all non-overlapping data (PAND): the largest share of all scores that can be kept
# with no overlap between the conditions.
estimand pand {
  with overlap
  point indices.overlap(improving, pand)
}

# The robust improvement rate difference (IRD): `pand` rescaled for the lengths of the phases.
estimand ird {
  with overlap
  point indices.overlap(improving, ird)
}
