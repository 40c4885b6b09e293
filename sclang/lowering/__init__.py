"""IR to a plan: a graph of calls in which equal calls appear once."""
