# How the outcome was recorded (Pustejovsky 2013, section 5.1).

# The number of times that a behaviour began, in sessions of length `session`.
recording event_count(session: optional(per_series(duration)), scale: optional(one_of(count, per_minute)))

# The share of the session that a behaviour lasted, timed to the second throughout.
recording continuous(
  scale: optional(one_of(proportion, percent)), session: optional(per_series(duration))
)

# The share of `intervals` instants at which a behaviour was going on (momentary time sampling).
recording momentary(
  intervals: optional(per_series(count)),
  scale: optional(one_of(proportion, percent)),
  session: optional(per_series(duration))
)

options interval_lengths(
  active: optional(per_series(duration)),
  rest: optional(per_series(pause)),
  intervals: optional(per_series(count)),
  scale: optional(one_of(proportion, percent))
)

# The share of `intervals` in which a behaviour occurred at all. Each is watched for `active`,
# then `rest` passes.
recording partial_interval { with interval_lengths }

# The share of `intervals` that a behaviour filled. Each is watched for `active`, then `rest` passes.
recording whole_interval { with interval_lengths }

# Successes among `count` trials.
recording trials(count: optional(per_series(count)), scale: optional(one_of(count, proportion, percent)))

# The time until a response, or the time that a task took.
recording latency

# A rating from `min` to `max`.
recording rating_scale(min: score, max: score) {
  ascending min, max
}

# Any other measurement. This is the default.
recording score
