# Group designs, and what may be claimed of them.

options group_design {
  binds groups
  simulator groups
  statements groups, improvement
  order any
  optional study, measure
}

options two_arms {
  with group_design
  roles group, mean, sd, count
  roles mean, sd, count, control_mean, control_sd, control_count
  roles group, events, count
  roles events, count, control_events, control_count
  optional pretest, covariates, categories, retest, mediator, moderator, predictor, unit, cluster
}

# Chance assigned people, or whole clusters, to the groups. Declare `exposure` if some did not take
# what they were assigned.
design randomized {
  with two_arms
  roles group, outcome
  optional exposure
}

# Nobody assigned the groups or the predictor.
design observational {
  with two_arms
  roles outcome
  optional group, later_predictor
}

# Each treated person was matched beforehand with one control.
design matched_pairs {
  with group_design
  roles pair, group, outcome
  roles difference
}

# People chose their exposure, but the instruments pushed some towards it.
design instrumental {
  with group_design
  roles outcome, exposure, instruments
  optional pretest, covariates, categories, outcome_instruments, unit, cluster
}

# Those on the `treated` side of the `cutoff` were to be treated. A score on the cutoff is above it.
# Declare what was really received as `exposure` or `group`, if that is known.
design discontinuity(cutoff:score, treated:one_of(above, below)) {
  with group_design
  roles running, outcome
  optional exposure, group, pretest, covariates, categories, unit, cluster
}

# Two groups were seen before and after one of them was treated.
design before_after {
  with group_design
  statements periods
  needs groups, periods
  roles group, period, outcome
  optional covariates, categories, unit, cluster
}

# Each unit had both treatments, one in each of two periods, in an order set by chance.
design crossover {
  with group_design
  statements periods
  needs groups
  roles unit, period, group, outcome
  optional cluster
}

# A column, and those with an arrow into it: `regress(reading, on = [tutored, practice])`.
equation regress(outcome:column, on:list(column))

# Apart from the columns adjusted for, nothing affects both who is treated and the outcome.
claim ignorability

# The assignment or instrument affects the outcome only by changing the exposure.
claim exclusion

# Nobody does the opposite of what the assignment, instrument or cutoff pushes them to do.
claim monotonicity

# Given the covariates, the instruments are unrelated to whatever else affects the outcome.
claim as_if_random

# Without treatment, the mean outcome would not have jumped at the cutoff.
claim continuity

# Without treatment, the two groups would have changed by the same amount.
claim parallel_trends

# The treatment of the first period has no effect left in the second.
claim no_carryover

# Apart from the columns in the model, nothing is a common cause of any two of treatment, mediators
# and outcome. Randomising the treatment does not secure this for a mediator.
claim sequential_ignorability

# Each unit of exposure adds the same amount to everyone's outcome.
claim constant_effect

# People would rank the same in their compliance whether given the treatment or the placebo.
claim same_compliance_rank
