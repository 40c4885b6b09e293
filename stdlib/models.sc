# Terms, errors and the models of Pustejovsky (2013), chapter 3.

# The outcome's level without treatment. With a trend, its level at time B.
term level

# Change per occasion without treatment. Powers such as `trend^2` bend it.
term trend

# The immediate change in level under treatment.
term treatment

# Further change per occasion since treatment began, the first treated occasion counting as 1.
term treatment_trend

# An effect that builds up under treatment and wears off without it: `decaying(treatment)`. Its
# `decay` is estimated unless it is given.
term decaying(effect: one_of(treatment), decay: optional(rate))

# Uncorrelated errors. With `by_phase`, each condition has its own variance.
errors independent(by_phase: flag = false)

# First-order autoregressive errors, over the real gaps between occasions.
errors ar1(by_phase: flag = false)

# First-order moving-average errors: only neighbouring occasions are correlated.
errors ma1(by_phase: flag = false)

# Levels vary between cases; the effect is constant; no trends.
model MB1 { fixed level + treatment; random level by case; errors ar1 }

# Levels and effects vary between cases; no trends.
model MB2 { fixed level + treatment; random level + treatment by case; errors ar1 }

# Levels vary between cases; trends are common to all.
model MB3 { fixed level + trend + treatment + treatment_trend; random level by case; errors ar1 }

# Levels and baseline trends vary between cases.
model MB4 {
  fixed level + trend + treatment + treatment_trend
  random level + trend by case
  errors ar1
}

# Levels, baseline trends and treatment trends vary between cases.
model MB5 {
  fixed level + trend + treatment + treatment_trend
  random level + trend + treatment_trend by case
  errors ar1
}

# A constant effect that comes and goes with treatment.
model TR1 { fixed level + treatment; random level by case; errors ar1 }

# An effect that comes and goes with treatment, and varies between cases.
model TR2 { fixed level + treatment; random level + treatment by case; errors ar1 }

# A constant effect that builds up and wears off.
model TR3 { fixed level + decaying(treatment); random level by case; errors ar1 }

# An effect that builds up and wears off, and varies between cases.
model TR4 {
  fixed level + decaying(treatment)
  random level + decaying(treatment) by case
  errors ar1
}

# For one series: a level in each condition.
model stable { fixed level + treatment }

# For one series: a level and a trend in each condition.
model piecewise { fixed level + trend + treatment + treatment_trend }

# For one series: an effect that builds up with each treated observation, and wears off.
model gradual { fixed level + decaying(treatment) }
