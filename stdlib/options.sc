# Arguments that several estimands share.

# `toward` gives improvement that sign; `confidence` is the level of the interval.
options reporting(toward: optional(one_of(increase, decrease)), confidence: confidence = 95%) {
  requires declared(improvement) when toward
  then answers.toward(answer, toward) when toward
  direction toward when toward
}
