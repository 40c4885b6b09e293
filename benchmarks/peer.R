# Warm CPU seconds for one piece of R code. Arguments: a CSV file, and the code, which reads `d`.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1], stringsAsFactors = TRUE)
sets <- if (is.null(table$replicate)) list(table) else split(table, table$replicate)
job <- eval(parse(text = c("function(d) {", readLines(arguments[2]), "}")))

once <- function(d) suppressMessages(suppressWarnings(job(d)))
seconds <- function(sets) {
  # nlme gives up on some simulated data sets; the time that it spent still counts.
  used <- system.time(for (d in sets) if (length(sets) > 1) try(once(d), silent = TRUE) else once(d))
  (used[["user.self"]] + used[["sys.self"]]) / length(sets)
}

first <- seconds(sets[1])
if (first > 10) {
  cat(first)
} else {
  invisible(seconds(sets[1]))
  runs <- max(length(sets), min(200, ceiling(1 / max(seconds(sets[1]), 0.001))))
  cat(seconds(rep_len(sets, runs)))
}
