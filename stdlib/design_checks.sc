# Checks that rest on a study's design, and the schemes that `assignment` can declare.

# `unit` is what was randomised as one.
options randomized_unit(unit: one_of(case, series, cluster) = case)

# Each unit's first treated time was drawn from `starts`. For a list per case, write
# `assignment by case { "Ann" = start_points(4..7); ... }`.
scheme start_points(starts: list(occasion)) { with randomized_unit }

# Fixed first treated times, by default those observed, were dealt at random to the units.
scheme shuffled_starts(starts: optional(list(occasion))) {
  with randomized_unit
  positional starts
}

# The phases came in the observed order, and changed at random times that left each at least
# `min_length` occasions long.
scheme phase_changes(min_length: count) { with randomized_unit }

# Each condition came equally often, in random order, within every `size` occasions.
scheme blocks(size: count) { with randomized_unit }

# The conditions came in any order, with at most `max_run` of one in a row.
scheme alternation(max_run: optional(count)) { with randomized_unit }

# The p-value of no effect, over the assignments that the study's `assignment` allows: exact for up
# to 100,000 of them, and otherwise from a random sample. The statistic is the mean difference.
estimand randomization_test(
  alternative: one_of(two_sided, greater, less) = two_sided,
  draws: draws = 9_999,
  seed: whole = 1
) {
  quantity mean_difference
  designs multiple_baseline, multiple_probe, reversal, alternating
  requires has_role(outcome), has_scheme(assignment)
  point randomization.test(studies, assignment, alternative, draws, seed)
}

# A screen of the data against the What Works Clearinghouse design standards, which is not an
# official rating: 2 meets them, 1 meets them with reservations, and 0 does not.
estimand design_standards {
  quantity rating
  designs multiple_baseline, multiple_probe, reversal, alternating, changing_criterion
  requires declared(improvement), has_role(outcome)
  point standards.screen(studies, assignment)
}

# The share of sessions that meet their criterion, and the correlation of outcome with criterion.
estimand criterion_adherence {
  quantity share_meeting_criterion
  designs changing_criterion
  requires declared(improvement), has_role(outcome), has_role(criterion)
  point criteria.adherence(data)
}
