# What describes the data of a group design, and so rests on no claim.

options description {
  designs randomized, observational
  requires has_roles("outcome")
  point estimated
}

options of_predictor {
  with description
  requires has_roles(["predictor", "group"])
}

# The treated group's mean outcome minus the control group's, with nothing held fixed.
estimand difference_in_means {
  with description, group_errors
  requires has_roles("group")
  analysis groups.difference(errors)
}

# The least squares slope of the predictor, with any pretest and covariates held fixed.
estimand slope(standardized:flag = false) {
  with of_predictor, group_errors
  analysis groups.slope(standardized, errors)
}

# The correlation of predictor and outcome, with any pretest and covariates held fixed.
estimand partial_correlation {
  with of_predictor, group_errors
  analysis groups.partial_correlation(errors)
}

# The slope on the predictor's true score, free of the flattening that measurement error causes.
estimand corrected_slope(reliability:optional(share), covariate_reliability:optional(list(share))) {
  with description, group_errors
  requires has_roles("predictor"), one_reliability(reliability)
  requires one_for_each_covariate(covariate_reliability) when covariate_reliability
  analysis groups.corrected_slope(reliability, covariate_reliability, errors)
}

# The height of the line of outcome on predictor `at` one value, with the Working-Hotelling band.
estimand fitted_line(at:score) {
  with description, group_errors
  null none
  requires has_roles("predictor")
  analysis groups.fitted_line(at, errors)
}

# The slope of the later outcome on the earlier predictor, given the pretest, beside its mirror
# image. Neither shows which causes which.
estimand cross_lagged {
  with group_errors
  designs observational
  requires has_roles("outcome", "pretest", "predictor", "later_predictor")
  analysis groups.cross_lagged(errors)
  point estimated
}

# The slope between clusters minus that within them, with the total slope and aggregation bias.
estimand contextual_slope {
  with of_predictor, group_errors
  requires has_roles("cluster")
  analysis groups.contextual(errors)
}

# The mean of the slopes that the clusters have on their own.
estimand groupwise_slope(confidence:confidence = 95%) {
  with of_predictor, group_analysis
  requires has_roles("cluster")
  analysis groups.groupwise(confidence)
}

# The predictor's mean slope in a two-level model, where intercepts, or slopes too, vary between
# clusters.
estimand mixed_slope(
  varying:one_of(intercepts, slopes) = intercepts,
  centered:flag = false,
  cluster_mean:flag = false,
  cross_level:flag = false,
  confidence:confidence = 95%
) {
  with of_predictor, group_analysis
  requires has_roles("cluster")
  analysis groups.mixed(varying, [centered, cluster_mean, cross_level], confidence)
}

# The largest one-sided p of no effect, if hidden bias made one of a pair up to `gamma` times as
# likely, in odds, to be treated. An observational study is matched first.
estimand rosenbaum_bound(
  gamma:positive = 1,
  test:one_of(signed_rank, pratt, sign) = signed_rank,
  alternative:optional(one_of(greater, less)),
  adjust:one_of(nearest, optimal) = nearest,
  distance:one_of(propensity, mahalanobis) = propensity
) {
  with group_analysis
  quantity largest_p_value
  null none
  designs matched_pairs, observational
  let matches_first = design == observational
  requires has_roles("outcome", "group", ["covariates", "pretest", "categories"]) when matches_first
  let side = either(alternative, if(improvement == decrease, "less", "greater"))
  analysis groups.rosenbaum(gamma, test, side, if(matches_first, [adjust, distance], none))
  point estimated
}

# How strong an unmeasured confounder would have to be to bring the regression's estimate to zero:
# the share that it must explain of what is left unexplained, in both treatment and outcome.
estimand robustness_value(confidence:confidence = 95%) {
  with group_analysis
  null none
  designs observational
  requires has_roles("outcome", ["group", "predictor"])
  analysis groups.robustness(confidence)
  point estimated
}
