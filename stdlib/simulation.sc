# Studies to simulate, and what can be asked of them.

# Who is seen when.
options schedule(
  cases: optional(solvable(count)),
  sessions: optional(solvable(count)),
  starts: optional(list(count)),
  first_start: optional(count),
  last_start: optional(count),
  phases: optional(list(count)),
  clusters: optional(count),
  series: optional(count),
  missing: optional(rate)
)

# Lengths with no memory: an end is equally likely at every moment.
distribution exponential(mean: duration)

# Lengths that are more regular as `shape` rises above 1.
distribution gamma(shape: positive, mean: duration)

# Lengths whose chance of ending rises with time if `shape` is above 1, and falls if below.
distribution weibull(shape: positive, mean: duration)

# Always the same length. `constant(0 s)` makes episodes instants.
distribution constant(mean: pause)

# Each length comes from one of `parts`, with the chances in `weights`.
distribution mixture(parts: list(distribution), weights: list(share))

# Runs the very analysis of `result` on simulated data, for its power, bias and coverage. With a
# target `power`, a `?` here, in the `schedule` or in the `population` is solved for.
estimand simulate(
  result: result,
  replicates: draws = 2_000,
  seed: whole = 1,
  cases: optional(solvable(count)),
  effect: optional(solvable(number)),
  power: optional(probability)
) {
  quantity "power"
  null none
  simulates result
  requires can_simulate(result, cases, effect), one_unknown(power, [cases, effect, settings_of(result)])
  point simulation.simulate(
    runtime.replicator(), rehearsal(result), blueprints(result), type_of([result]),
    [replicates, seed], [cases, effect], power
  )
}

options of_population {
  null none
  designs multiple_baseline, multiple_probe, reversal, alternating, changing_criterion
  simulates study
  requires has_population(), one_unknown(none, study.population)
}

# The exact mean score in each condition of a population of behaviour streams, and its variance.
estimand expected_outcome {
  with of_population
  requires has_streams()
  point expectations.outcome(blueprint)
}

# What PND, PEM and NAP average to in the population, for the phases of the schedule.
estimand expected_overlap(replicates: draws = 10_000, seed: whole = 1) {
  with of_population
  requires declared(improvement)
  point expectations.overlap(blueprint, replicates, seed)
}
