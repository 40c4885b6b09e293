# Warm CPU seconds of the R code on standard input, for each file that is named.
code <- parse(text = c("function(d, file) {", readLines("stdin"), "}"))
job <- eval(code)
reads_file <- "file" %in% all.names(body(job))

seconds <- function(sets, file) {
  # nlme gives up on some simulated data sets; the time that it spent still counts.
  guard <- if (length(sets) > 1 && !is.null(sets[[1]]$replicate)) try else function(x, silent) x
  used <- system.time(suppressMessages(suppressWarnings(
    for (d in sets) guard(job(d, file), silent = TRUE)
  )), gcFirst = FALSE)
  (used[["user.self"]] + used[["sys.self"]]) / length(sets)
}

files <- commandArgs(trailingOnly = TRUE)
for (file in files) {
  d <- if (!reads_file) data.table::fread(file, stringsAsFactors = TRUE, data.table = FALSE, nThread = 1)
  sets <- if (is.null(d$replicate)) list(d) else split(d, d$replicate)
  # The first run loads packages, and the second compiles the code.
  if (file == files[1] && seconds(sets[1], file) < 2) seconds(sets[1], file)
  once <- seconds(sets, file)
  runs <- min(300, floor(0.3 / max(once * length(sets), 0.001)))
  cat(if (runs > 1) seconds(rep(sets, runs), file) else once, "\n")
}
