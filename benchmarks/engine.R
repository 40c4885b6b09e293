# CPU seconds per data set for nlme::lme's fit alone. benchmarks/engine.py supplies the arguments.
suppressMessages(library(nlme))
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
fixed <- as.formula(arguments[2])
random <- as.formula(arguments[3])
correlation <- corAR1(form = as.formula(arguments[4]))
sets <- split(table, table$replicate)

fit <- function(data) {
  suppressWarnings(try(
    lme(fixed, data, random, correlation, control = lmeControl(returnObject = TRUE)),
    silent = TRUE
  ))
}

invisible(lapply(sets[1:2], fit))
used <- system.time(lapply(sets, fit))
cat((used[["user.self"]] + used[["sys.self"]]) / length(sets))
