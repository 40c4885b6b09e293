# Planning a multiple baseline across pupils.
# There are no data yet: every figure is simulated.
study plan {
  design multiple_baseline
  schedule { cases = 4; sessions = 16 }
  # The two variances add up to 1, so `treatment` is the standardised effect.
  population { treatment = 0.8; var(level) = 0.4; var(error) = 0.6; autocorrelation = 0.3 }

  estimate g = bc_smd(MB1)

  power as_planned = simulate(g)
  power cases_needed = simulate(g, cases = ?, power = 80%)
  power smallest_effect = simulate(g, effect = ?, power = 80%)
  power trade_off = simulate(g) over cases in [4, 6], sessions in [12, 20]
  power with_absences = simulate(g) over missing in [0%, 20%]
}
