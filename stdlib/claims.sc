# What may be assumed of a stream of behaviour (Pustejovsky 2013, chapter 5). Each claim holds in
# both conditions, and speaks of the behaviour as it was recorded.

# The mean length of an episode, as in `10 s <= mean_duration <= 60 s`.
claim mean_duration { limit pause }

# The mean time from the end of one episode to the start of the next, as in `mean_interim >= 20 s`.
claim mean_interim { limit pause }

# The share of episodes or interims that are shorter than some time: `P(interim < 10 s) <= 20%`.
claim P(period: one_of(duration, interim), below: duration) { limit share }

# Treatment does not alter the mean length of episodes, or of the times between them:
# `unchanged(mean_duration)`.
claim unchanged(quantity: one_of(mean_duration, mean_interim))

# Episodes, or the times between them, are as likely to end at any moment however long they have
# lasted: `exponential(interim)`.
claim exponential(period: one_of(duration, interim))

# Episodes are very short beside the time between them.
claim brief_events {
  note "The ratio of counts only approximates this effect, and closely only if episodes are brief."
}
