study plan {
  design reversal
  schedule { cases = 4; sessions = 12 }
  population { treatment_trend = 1; var(error) = 1 }
  power p = simulate(bc_smd(TR1))
}
