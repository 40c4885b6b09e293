"""What the models of one series say to the researcher."""

ONE_CONDITION = (
    "The series lacks baseline or treatment observations, so there is nothing to compare. "
    "Check the phase labels, or leave this series out."
)
BAD_TIME = "A time is missing, or two observations share one. Give each observation its own time."
UNEVEN_TIME = (
    "Serial dependence needs observations that are a whole number of occasions apart. "
    "Round the times with round(column), or treat the errors as independent."
)
NOT_FINITE = "An outcome is infinite or missing. Correct it or remove its row."
OUT_OF_RANGE = (
    "An outcome is negative, or is a proportion above 1. Check the data and the declared scale."
)
TOO_FEW = (
    "There are too few observations to fit this model. "
    "Use a model with fewer terms, or leave this series out."
)
BAD_FOLLOW_UP = "The follow-up must be at least 1, the first treated occasion. Choose a later one."
NO_SOLUTION = (
    "The model has no finite estimate: the fitted curve runs off to the end of the scale, as when "
    "a phase is at zero or at its maximum on all but its first or last occasion. "
    "Use a model with stable phases."
)
RUNAWAY = (
    "The fitted effect or its standard error is beyond a millionfold, because the curve is steep "
    "and rests on few observations. Use stable phases or a shorter follow-up."
)
DISPERSIONS_UNSETTLED = (
    "A dispersion for each condition could not be estimated together with a shared trend. "
    "Pool the dispersion, or give each condition its own trend."
)
SERIAL_UNSETTLED = (
    "The estimate of serial dependence did not converge. "
    "Treat the errors as independent, and read the standard error as too small."
)
JOINT_UNSETTLED = (
    "The mean and the serial dependence did not converge when estimated together. "
    "Use the independence estimator, which corrects only the standard error."
)
SERIAL_WITHOUT_VARIATION = (
    "The outcomes do not vary around the fitted curve, in one condition or in both, so serial "
    "dependence cannot be estimated. Pool the dispersion, or treat the errors as independent."
)
DECAY_UNIDENTIFIED = (
    "The data do not show how fast the effect builds up. Use a model with stable phases."
)

EXTRAPOLATED = (
    "The follow-up is longer than any observed treatment phase, so the effect is extrapolated. "
    "Choose a shorter follow-up to stay within the data."
)
NO_VARIATION = (
    "The outcomes do not vary around the fitted curve, so there is no standard error. "
    "Report the estimate alone."
)
NO_SPARE_OBSERVATIONS = (
    "A phase has too few observations to measure the variation around its curve, so there is no "
    "standard error. Use fewer terms, or a pooled dispersion with model-based errors."
)
CONSTANT_CONDITION = (
    "One condition does not vary around its curve and adds nothing to the standard error, which "
    "may be too small. Compare with a pooled dispersion and model-based errors."
)
NO_LATENT_VARIANCE = (
    "The latent variance is estimated as zero, so the autocorrelation is undefined and the "
    "observations are in effect treated as independent."
)
AUTOCORRELATION_AT_LIMIT = (
    "The latent autocorrelation is at its limit of 0.99 in size. "
    "Check the graph for a trend or a cycle that the model leaves out."
)
SHORT_FOR_SERIAL = (
    "With fewer than 24 observations for each term of the model, serial dependence tends to be "
    "underestimated, and the standard error with it. Read the interval as too narrow."
)
PERSISTENT = (
    "The autocorrelation leaves the worth of fewer than 24 independent observations for each term "
    "of the model. It then tends to be underestimated, so read the interval as too narrow."
)
DECAY_AT_LIMIT = (
    "The decay is estimated at a limit (0, an immediate effect, or 1, an effect that never levels "
    "off), where standard errors are only approximate. Compare with a stable or piecewise model."
)
RIVAL_DECAY = (
    "Another rate of build-up fits almost as well and gives an effect outside this interval, so "
    "the interval is too narrow. Check the fit against the graph, and compare with stable phases."
)


def all_zero(condition: str) -> str:
    return (
        f"Every {condition} outcome is zero, so the model cannot be fitted. "
        "Use the ratio of phase means without a model, which has a rule for zeros."
    )


def all_ceiling(condition: str) -> str:
    return (
        f"Every {condition} outcome is at the top of the scale, so the model cannot be fitted. "
        "Use the ratio of phase means without a model, which has a rule for this."
    )
