study north {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome; where study == "North"
  }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  improvement decrease
  estimate e = log_response_ratio(model = piecewise, follow_up = 2)
}

study south {
  design multiple_baseline
  data "data/cases_simulated.csv" {
    case = case; time = time; phase = phase; outcome = outcome; where study == "South"
  }
  phases { baseline = "A"; treatment = "B" }
  recording event_count(scale = count)
  improvement decrease
  estimate e = log_response_ratio(model = piecewise, follow_up = 3)
}

synthesis review {
  estimate overall = pool([north.e, south.e])
}
