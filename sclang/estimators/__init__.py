"""Arrays in, numbers out. The last axis of every outcome array runs over a batch of data sets."""
