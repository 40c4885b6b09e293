# Single-case designs. A design names the module of `sclang.tables` that `binds` its data, its
# `simulator`, the `statements` that it takes, and those that its data `needs`. `order` is checked
# against the data. `terms` are those whose meaning is clear under every schedule that the design
# allows (Pustejovsky 2013, sections 2.3 and 3.2.3).

options single_case {
  binds single_case
  simulator single_case
  statements phases, recording, improvement, assignment, times, schedule, population
  needs phases
  roles time, phase, outcome
  roles phase, mean, sd, count
  roles phase, mean, variance, count
  optional time, case, series, cluster, study, measure
}

# Each series starts in baseline, and stays in treatment once it begins, at staggered times.
design multiple_baseline {
  with single_case
  order one_way
  terms level, trend, treatment, treatment_trend, decaying
}

# A multiple baseline that is measured on only some occasions.
design multiple_probe {
  with single_case
  order one_way
  terms level, trend, treatment, treatment_trend, decaying
}

# Treatment is given and withdrawn in phases of any order, such as ABAB or BAB.
design reversal {
  with single_case
  order any
  terms level, trend, treatment, decaying
}

# Conditions take turns from one session to the next.
design alternating {
  with single_case
  order alternates
  terms level, trend, treatment, decaying
}

# Treatment asks for a level of behaviour that changes step by step.
design changing_criterion {
  with single_case
  optional criterion
  order steps
  terms level, trend, treatment, treatment_trend, decaying
}
