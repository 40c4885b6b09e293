# The estimands and options that specs/ leaves out, on its simulated data. Paths start from specs/.

study counts {
  design multiple_baseline
  data "reading_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  recording event_count(scale = per_minute, session = 10 min)
  improvement increase
  assignment shuffled_starts
  model serial { fixed level + treatment; errors ar1 }
  model curved { fixed level + treatment + treatment_trend + treatment_trend^2; random level by case }

  estimate change = mean_difference()
  estimate d = within_case_smd(sd = pooled, toward = decrease)
  estimate goal = percent_of_goal(goal = 80)
  estimate t = tau()
  estimate tu = tau_u()
  estimate tbc = tau_bc(variant = kendall)
  estimate above_all = pnd()
  estimate above_median = pem()
  estimate kept = pand()
  estimate rates = ird()
  estimate medians = log_median_ratio()
  estimate later = log_incidence_ratio(model = piecewise, follow_up = 3, se = robust)
  estimate dependent = log_response_ratio(model = serial)
  estimate gaps = log_interim_ratio() given unchanged(mean_duration), brief_events
  estimate g = bc_smd(curved, follow_up = 3, interval = noncentral, confidence = 90%)
  estimate by_moments = bc_smd(MB1, method = moments)
  estimate overlap = pool(nap(), method = dersimonian_laird, knapp_hartung = true)
  check chance = randomization_test(alternative = greater)
  check standards = design_standards()
}

study shares {
  design reversal
  data "disruption_simulated.csv" { case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  recording continuous(scale = percent)
  improvement decrease

  estimate odds = log_odds_ratio(by = phase_pair)
  estimate either = log_response_ratio(of = whichever, toward = increase)
  estimate lengths = log_duration_ratio() given unchanged(mean_interim)
  estimate going_on = log_prevalence_odds_ratio(model = stable)
}

study steps {
  design changing_criterion
  data { time = time; phase = phase; outcome = outcome; criterion = criterion }
  phases { baseline = "A"; treatment = "B" }
  improvement increase

  check follows = criterion_adherence()
}

study intervals {
  design interval_records
  data { time = time; interval = interval; outcome = outcome }
  recording partial_interval(active = 10 s)
  assume memoryless { exponential(duration); exponential(interim) }

  estimate share = session_prevalence() given memoryless
  estimate rate = session_incidence() given memoryless
}

study planned {
  design multiple_baseline
  schedule { cases = 1; sessions = 10; starts = [5] }
  population { treatment = 1; var(error) = 1 }
  improvement increase

  check overlap = expected_overlap(replicates = 100)
}

study trial {
  design randomized
  data "tutoring_simulated.csv" { group = offer; pretest = before; mediator = practice; outcome = after }
  groups { control = "waitlist"; treatment = "tutoring" }

  estimate plain = difference_in_means()
  estimate for_whom = conditional_effect()
  estimate varies = moderation(se = classical)
  estimate through = indirect_effect(interval = delta) given sequential_ignorability
  estimate routes = path_effect([
    regress(practice, on = [offer]), regress(after, on = [offer, practice])
  ]) given sequential_ignorability
  power next = simulate(standardized_difference(), effect = 0.4, replicates = 20)
}

study attendance {
  design randomized
  data "tutoring_simulated.csv" { group = offer; exposure = attended; outcome = after }
  groups { control = "waitlist"; treatment = "tutoring" }

  estimate offered = intention_to_treat()
  estimate received = as_treated() given ignorability
  estimate kept_to = per_protocol() given ignorability
  estimate attenders = complier_effect() given exclusion, monotonicity
  estimate everyone = average_effect(min = 0, max = 100) given exclusion
  sensitivity leak = encouragement_effect() given constant_effect over direct_effect in 0..6 step 1
}

study doses {
  design randomized
  data "tutoring_simulated.csv" { group = offer; exposure = practice; outcome = after }
  groups { control = "waitlist"; treatment = "tutoring" }

  estimate gain = dose_response() given same_compliance_rank
}

study slopes {
  design observational
  data "tutoring_simulated.csv" { predictor = practice; outcome = after; cluster = school }

  estimate b = slope(standardized = true)
  estimate r = partial_correlation()
  estimate corrected = corrected_slope(reliability = 0.8)
  estimate line = fitted_line(at = 5)
  estimate context = contextual_slope()
  estimate each = groupwise_slope()
  estimate mixed = mixed_slope(centered = true)
}

study panel {
  design observational
  data "tutoring_simulated.csv" {
    pretest = before; predictor = practice; later_predictor = pupil; outcome = after
  }

  estimate lagged = cross_lagged()
}

study matched {
  design observational
  data "lords_paradox_simulated.csv" { group = programme; pretest = autumn; outcome = spring }
  groups { control = "not enrolled"; treatment = "enrolled" }

  estimate effect = average_effect(adjust = nearest, among = treated) given ignorability
  sensitivity hidden = rosenbaum_bound(alternative = less) over gamma in [1, 2]
  check strength = robustness_value()
}

study market {
  design instrumental
  data "tutoring_simulated.csv" {
    outcome = after; exposure = practice; instruments = pupil; outcome_instruments = before
  }

  estimate both = simultaneous_effect() given as_if_random, exclusion, constant_effect
}

study support {
  design discontinuity(cutoff = 40, treated = below)
  data "screening_simulated.csv" { running = score; outcome = later }

  estimate jump = effect_at_cutoff(polynomial = 1) given continuity
}

study quality {
  design generalizability(object = class, facets = [rater, day])
  variances { class = 0.2; rater = 0.1; day = 0.05; class:rater = 0.1; class:day = 0.1; rater:day + class:rater:day = 0.3 }

  estimate agreement = facet_correlations()
  estimate enough = reliability(rater = ?, day = 6, target = 0.6)
  estimate plan = reliability(rater = 2, day = 2)
  power trial = cluster_trial(clusters = 40, effect = 0.5, reliability = plan)
  power cheap = cheapest_plan(trial, power = 80%, unit_cost = 100 + 10 * rater:day, choose = [clusters, rater <= 4])
  power strong = strongest_plan(trial, budget = 9000, unit_cost = 100 + 10 * rater:day, choose = [clusters, rater <= 4])
}
