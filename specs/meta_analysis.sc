# Pooling seven studies that were recorded by five procedures.
# How much less of the time does problem behaviour fill under treatment? The data are simulated.

study disruption {
  design reversal
  data "meta_analysis_simulated.csv" {
    study = study; case = case; time = time; phase = phase; outcome = outcome
    where procedure != "whole"
  }
  phases { baseline = "baseline"; treatment = "treatment" }
  recording by procedure {
    "count" = event_count(scale = count)
    "timed" = continuous(session = 10 min, scale = percent)
    "momentary" = momentary(intervals = 60, scale = percent)
    "partial" = partial_interval(active = 10 s, intervals = 60, scale = percent)
  }
  improvement decrease

  # Counts need the first claim, and partial-interval scores the second.
  assume episodes { unchanged(mean_duration); mean_duration >= 20 s }
  estimate prevalence = log_prevalence_ratio() given episodes
}

# This study recorded engagement, so the problem behaviour is its absence.
study engagement {
  design reversal
  data "meta_analysis_simulated.csv" {
    study = study; case = case; time = time; phase = phase; outcome = outcome
    where procedure == "whole"
  }
  phases { baseline = "baseline"; treatment = "treatment" }
  recording whole_interval(active = 10 s, intervals = 60, scale = percent)
  improvement increase

  estimate prevalence = log_prevalence_ratio(of = absence) given mean_interim >= 20 s
}

synthesis review {
  estimate overall = pool([disruption.prevalence, engagement.prevalence])
}
