# Three estimators of g, compared by simulation.
# This is the multiple-baseline half of Table 3.2 in Pustejovsky (2013). Each of its figures is a
# mean squared error, averaged over nine autocorrelations and five shares of variance.
study table {
  design multiple_baseline
  schedule { cases = 3; sessions = 8 }

  # Both are in tenths, so that each point can have a seed of its own.
  let phi = 0
  let rho = 0
  let own_seed = 100 + 10 * phi + rho
  let runs = 500
  population {
    treatment = 1
    var(level) = rho / 10
    var(error) = 1 - rho / 10
    autocorrelation = phi / 10
  }

  estimate moments = bc_smd(MB1, method = moments)
  estimate reml = bc_smd(MB1)
  estimate twice = bc_smd(MB1, correction = twice)

  power g_hps = simulate(moments, replicates = runs, seed = own_seed) over cases in [3, 6], sessions in [8, 16], phi in -3..5, rho in 0..8 step 2
  power g_ab = simulate(reml, replicates = runs, seed = own_seed) over cases in [3, 6], sessions in [8, 16], phi in -3..5, rho in 0..8 step 2
  power g_twice = simulate(twice, replicates = runs, seed = own_seed) over cases in [3, 6], sessions in [8, 16], phi in -3..5, rho in 0..8 step 2
}
