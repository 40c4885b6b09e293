"""The sentences in which a synthesis cautions or refuses."""

NO_EFFECTS = "No effect has both an estimate and a variance, so there is nothing to pool."
INFINITE = (
    "An estimate, a variance or a moderator is infinite. Correct it or leave that effect out."
)
ZERO_VARIANCE = (
    "An effect has a variance that is negative, zero, or negligible beside the other figures, so "
    "it would take all the weight. Correct it or leave that effect out."
)
COLLINEAR = (
    "The moderators cannot be told apart among the effects pooled: one is constant or follows from "
    "the others, a subgroup is empty, or there are too few effects. Remove a moderator."
)
UNCONFIRMED = (
    "The maximum of the restricted likelihood could not be confirmed. Check for extreme estimates "
    "or variances, or use the DerSimonian-Laird method."
)

LEFT_OUT = "Effects with a missing estimate, variance or moderator were left out."
ONE_EFFECT = "There is only one effect, so the result is that effect and nothing has been pooled."
SATURATED = (
    "There are as many coefficients as effects, so heterogeneity cannot be estimated and is "
    "ignored. Remove a moderator."
)
ONE_STUDY = (
    "All effects come from one study and are pooled as independent units. The result describes "
    "that study, and allows for no variation between studies."
)
STUDIES_ABSORBED = (
    "The moderators account for every difference between the studies, so the result allows for no "
    "variation between studies. Remove a moderator, or add studies."
)
CASES_ABSORBED = (
    "The moderators account for every difference within studies, so no variance between cases is "
    "estimated."
)
DEPENDENCE_IGNORED = (
    "This method treats effects from the same study as independent, so the standard error may be "
    "too small. Use robust errors, or REML."
)
ZERO_STUDY_VARIANCE = "The variance between studies is estimated as zero."
ZERO_CASE_VARIANCE = "The variance between cases is estimated as zero."
LONE_SUBGROUP = (
    "A subgroup holds only one study, so its difference from the others cannot be told from that "
    "study's own peculiarities. Merge subgroups, or read it as a description of the study."
)

RESTS_ON_ONE_STUDY = (
    "This rests on a single study, so it has no robust standard error or test. Use model-based "
    "errors, or add studies."
)
NO_SCATTER = (
    "The effects fit the model exactly, so their scatter gives no standard error or test. Use "
    "model-based errors."
)
LITTLE_SCATTER = (
    "The effects agree more closely than their standard errors imply, so the Knapp-Hartung "
    "interval is shorter than the model-based one and may be too narrow. Report both."
)
FEW_DF = (
    "The robust standard error has fewer than 4 degrees of freedom, so its interval and test are "
    "rough. Few studies carry most of the weight."
)
TOO_FEW_FOR_TEST = (
    "There are too few studies for a robust test of all the moderators together. Test fewer "
    "moderators, or use model-based errors."
)
NO_PREDICTION = (
    "A prediction interval needs a standard error and at least three studies (or three effects of "
    "a single study), and one more for each moderator."
)

UNBOUNDED = (
    "The assumptions leave at least one effect without a limit on one side, so the pooled effect "
    "has none there either. Add an assumption that bounds it."
)
CROSSED = (
    "The pooled lower bound is above the pooled upper bound, because the two ends weight the "
    "effects differently. Rely on the interval rather than on the bounds."
)
