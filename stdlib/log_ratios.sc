# Log ratios of the scores, and of the behaviour behind them (Pustejovsky 2013, chapters 5 and 6).

# With a `model` the ratio is fitted by quasi-likelihood, and the other arguments here apply.
# `follow_up` is the time in treatment at which it is measured, the first treated occasion being 1.
options series_model(
  model: optional(model),
  follow_up: optional(positive),
  variance: optional(one_of(poisson, binomial, wedderburn)),
  dispersion: one_of(pooled, separate) = pooled,
  se: one_of(model, robust) = model,
  estimator: one_of(independence, joint) = independence
) {
  requires has_role(outcome), fits_one_series(model) when model
  requires causal_terms(model) when model and by != phase_pair
  requires is_share(recording) when model and variance in [binomial, wedderburn]
  let grows = has_term(model, treatment_trend, decaying)
  let horizon = if(grows, [follow_up, A, B], none)
  follow_up either(follow_up, B - A) when grows
  let fitting = if(
    has_term(model, decaying), series_models.gradual(variance),
    if(
      has_errors(model, ar1), series_models.serial(model.formula, variance, dispersion, estimator),
      series_models.independent(model.formula, variance, dispersion, se)
    )
  )
}

# `zero_rule` moves a mean off 0 or 100%: `floor` keeps every mean and variance a little inside
# the scale, and the dissertation's `replace` moves only a mean that is exactly on the limit.
options log_ratio(bias_correct: flag = true, zero_rule: one_of(floor, replace) = floor) {
  with within_series, series_model, reporting
  requires has_scale(recording)
  let absences = pairs.compared(scales.absence(data), by)
  let scores = if(of == absence, absences, pairs.compared(scales.ratio(data), by))
  let of_means = if(
    model, series_models.fit(scores, log, fitting, horizon, confidence),
    ratios.of_means(scores, zero_rule, bias_correct, confidence)
  )
  let of_odds = if(
    model, series_models.fit(scores, logit, fitting, horizon, confidence),
    ratios.of_odds(scores, zero_rule, bias_correct, confidence)
  )
}

# `of = absence` takes the share of time or trials without the behaviour, whose direction of
# improvement is the opposite.
options or_absence(of: one_of(behavior, absence) = behavior) {
  requires is_share(recording) when of == absence
  direction opposite(improvement) when of == absence
  then answers.of_absence(answer) when of == absence
}

options behavior_stream {
  with log_ratio
  let counted = recording == event_count
  let timed = recording in [continuous, momentary]
  let partial = recording == partial_interval
  let whole = recording == whole_interval
  requires without_model(model) when partial or whole
  let active = recording.active
  let bounding = [zero_rule, confidence]
}

# The log of treatment mean over baseline mean in each series, with the percent change. It needs a
# `recording` with a true zero.
estimand log_response_ratio(of: one_of(behavior, absence, whichever) = behavior) {
  with or_absence, log_ratio
  metric log_response_ratio
  then ratios.with_percent_change(answer, log_response_ratio)
  truth truths.log_ratio(drawn, recorded, score, log, of == absence, horizon) when of != whichever
  requires has_toward(toward) when of == whichever
  requires keeps_sign(improvement, of, toward) when shares(recording) and of != whichever
  let scores = if(
    of == absence, absences,
    pairs.compared(if(of == whichever, scales.improving(data, toward), scales.ratio(data)), by)
  )
  point of_means
  then ratios.of_intervals(answer) when recording in [partial_interval, whole_interval]
}

# The log of the odds of the treatment mean over those of the baseline mean, for shares.
estimand log_odds_ratio {
  with or_absence, log_ratio
  metric log_odds_ratio
  then ratios.with_percent_change(answer, log_odds_ratio)
  truth truths.log_ratio(drawn, recorded, score, logit, of == absence, horizon)
  requires is_share(recording)
  point of_odds
  then ratios.of_intervals(answer) when recording in [partial_interval, whole_interval]
}

# The log of treatment median over baseline median.
estimand log_median_ratio {
  with or_absence, within_series, reporting
  metric log_median_ratio
  then ratios.with_percent_change(answer, log_median_ratio)
  requires has_scale(recording), has_role(outcome)
  requires keeps_sign(improvement, of, toward) when shares(recording)
  let scores = if(of == absence, scales.absence(data), scales.ratio(data))
  point ratios.of_medians(pairs.compared(scores, by), confidence)
}

# The log of treatment over baseline incidence, which is how often episodes of the behaviour begin.
estimand log_incidence_ratio {
  with behavior_stream
  metric log_incidence_ratio
  then ratios.with_percent_change(answer, log_incidence_ratio)
  truth truths.log_ratio(drawn, recorded, incidence, log, of == absence, horizon)
  requires has_setting(recording, "active") when partial or whole
  point of_means when counted
  point of_means when timed given unchanged(mean_duration)
  bounds bounds.incidence(
    scores, longest, short, bias_correct, bounding
  ) when partial given mean_duration <= longest, P(interim < active) <= short
  bounds bounds.incidence(
    absences, longest, short, bias_correct, bounding
  ) when whole given mean_interim <= longest, P(duration < active) <= short
}

# The log of treatment over baseline prevalence, which is the share of time that the behaviour
# fills. With `of = absence`, whole-interval records give bounds, given `mean_interim >= ... s`.
estimand log_prevalence_ratio {
  with or_absence, behavior_stream
  metric log_prevalence_ratio
  then ratios.with_percent_change(answer, log_prevalence_ratio)
  truth truths.log_ratio(drawn, recorded, prevalence, log, of == absence, horizon)
  requires keeps_sign(improvement, of, toward)
  requires has_setting(recording, "active") when partial or whole
  let seen = partial and of == behavior
  let missed = whole and of == absence
  point of_means when counted and of == behavior given unchanged(mean_duration)
  point of_means when timed
  bounds bounds.prevalence(
    scores, shortest, none, none, bias_correct, bounding
  ) when seen given mean_duration >= shortest
  bounds bounds.prevalence(
    scores, shortest, longest, short, bias_correct, bounding
  ) when seen given mean_duration >= shortest, mean_duration <= longest, P(interim < active) <= short
  bounds bounds.prevalence(
    scores, shortest, none, none, bias_correct, bounding
  ) when missed given mean_interim >= shortest
  bounds bounds.prevalence(
    scores, shortest, longest, short, bias_correct, bounding
  ) when missed given mean_interim >= shortest, mean_interim <= longest, P(duration < active) <= short
  hint "a whole-interval record bounds `log_prevalence_ratio(of = absence)`" when whole
  hint "a partial-interval record bounds `log_prevalence_ratio()`, without `of = absence`" when partial
}

# The log ratio of the odds that the behaviour is going on at any moment.
estimand log_prevalence_odds_ratio {
  with behavior_stream
  metric log_prevalence_odds_ratio
  then ratios.with_percent_change(answer, log_prevalence_odds_ratio)
  truth truths.log_ratio(drawn, recorded, prevalence, logit, of == absence, horizon)
  requires has_setting(recording, "active") when partial or whole
  point of_means when counted given unchanged(mean_duration), brief_events
  point of_odds when timed
  bounds bounds.odds(
    scores, shortest, none, none, bounding
  ) when partial given mean_duration >= shortest
  bounds bounds.odds(
    scores, shortest, longest, short, bounding
  ) when partial given mean_duration >= shortest, mean_duration <= longest, P(interim < active) <= short
  bounds bounds.interim(
    scores, bias_correct, bounding
  ) when partial given unchanged(mean_duration), exponential(interim)
  bounds answers.negated(
    bounds.odds(absences, shortest, none, none, bounding)
  ) when whole given mean_interim >= shortest
  bounds answers.negated(
    bounds.odds(absences, shortest, longest, short, bounding)
  ) when whole given mean_interim >= shortest, mean_interim <= longest, P(duration < active) <= short
  bounds answers.negated(
    bounds.interim(absences, bias_correct, bounding)
  ) when whole given unchanged(mean_interim), exponential(duration)
}

# The log of the mean time between episodes in baseline over that under treatment. Like the other
# ratios, it is negative when the behaviour falls.
estimand log_interim_ratio {
  with behavior_stream
  metric log_interim_ratio
  then ratios.with_percent_change(answer, log_interim_ratio)
  truth truths.log_ratio(drawn, recorded, interim, log, of == absence, horizon)
  point of_means when counted given unchanged(mean_duration), brief_events
  point of_odds when timed given unchanged(mean_duration)
  bounds bounds.interim(
    scores, bias_correct, bounding
  ) when partial given unchanged(mean_duration), exponential(interim)
}

# The log of the mean length of an episode under treatment over that in baseline.
estimand log_duration_ratio {
  with behavior_stream
  metric log_duration_ratio
  then ratios.with_percent_change(answer, log_duration_ratio)
  truth truths.log_ratio(drawn, recorded, duration, log, of == absence, horizon)
  point of_odds when timed given unchanged(mean_interim)
  bounds answers.negated(
    bounds.interim(absences, bias_correct, bounding)
  ) when whole given unchanged(mean_interim), exponential(duration)
}
