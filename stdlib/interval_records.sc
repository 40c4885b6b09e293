# The scores of single intervals within sessions (Pustejovsky 2013, section 7.3).

# Each row is one interval of one session, scored 0 or 1. `time` names the session.
design interval_records {
  binds interval_records
  simulator interval_records
  statements recording, schedule, population
  roles time, interval, outcome
  roles time, interval, momentary, partial, whole
  optional case, series, study, measure
}

# An interval's place in its session: 1, 2, 3 and so on.
role interval { holds numbers }

# Whether the behaviour was going on as an augmented interval began.
role momentary { holds numbers }

# Whether the behaviour occurred at all in an augmented interval.
role partial { holds numbers }

# Whether the behaviour filled an augmented interval.
role whole { holds numbers }

# A momentary, a partial and a whole score for each interval, for `design interval_records`.
recording augmented_interval(active: duration, rest: optional(pause), intervals: optional(count))

options of_records(confidence: confidence = 95%) {
  null none
  designs interval_records
  requires has_role(momentary) when recording == augmented_interval and study.data
  requires has_role(outcome) when recording != augmented_interval
  requires has_setting(recording, "session"), has_setting(recording, "intervals") when recording == momentary
  requires has_setting(recording, "active") when recording in [partial_interval, whole_interval]
  let scored = recording in [momentary, partial_interval, whole_interval, augmented_interval]
  let fits = records.fit(data, recording, confidence)
}

# The share of each session that the behaviour filled, by maximum likelihood.
estimand session_prevalence {
  with of_records
  point records.prevalence(fits) when scored given exponential(duration), exponential(interim)
  truth truths.of_sessions(drawn, prevalence)
}

# The episodes that began per minute in each session, by maximum likelihood.
estimand session_incidence {
  with of_records
  point records.incidence(fits) when scored given exponential(duration), exponential(interim)
  truth truths.of_sessions(drawn, incidence)
}
