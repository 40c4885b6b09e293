# From classroom ratings to the power of a trial.
# These are the six steps of Raudenbush et al. (2011).
# The data are simulated: 80 classes, each seen on 4 days by 2 of 12 raters, for 4 segments a day.

study quality {
  design generalizability(object = class, facets = [rater, day, segment within class:day])
  data "classrooms_simulated.csv" { outcome = score }

  # 1. What could make ratings differ?
  check theory = theoretical_model()

  # 2. Which of those sources can these data tell apart, and how large are they?
  check observed = observational_model()
  estimate parts = variance_components()

  # 3. What do we believe about the rest?
  assume steady_raters { var(rater:day) == 0; var(class:rater:day) == 0; var(rater:segment) == 0 }
  assume moody_raters {
    var(rater:day) == var(class:day)
    var(class:rater:day) == 0
    var(rater:segment) == var(segment)
  }
  estimate split = split_components() given moody_raters

  # 4. How reliable is a class's mean if 2 raters both see 4 segments on each of 3 days?
  estimate unassuming = reliability(rater = 2, day = 3, segment = 4)
  estimate planned = unassuming given steady_raters
  estimate trained = reliability(rater = 2, day = 3, segment = 4, training_reduction = 50%)

  # 5. Do the beliefs matter as much as the plan?
  sensitivity plans = planned over given in [steady_raters, moody_raters], rater in [1, 2, 4]

  # 6. What power does the plan give a trial, and how many schools does it need?
  power chance = multisite_trial(sites = 20, per_site = 6, effect = 0.6, effect_variance = 0.05,
    reliability = unassuming)
  power schools = multisite_trial(sites = ?, per_site = 6, effect = 0.6, effect_variance = 0.05,
    reliability = unassuming, power = 80%)
}
