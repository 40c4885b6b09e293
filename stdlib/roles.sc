# The parts that columns play in `data`.

# The participant, or whatever else was measured repeatedly.
role case { holds labels }

# The session, day or date.
role time { holds numbers }

# The condition in force, with labels that `phases` lists.
role phase { holds labels }

# What was measured.
role outcome { holds numbers }

# A behaviour or setting within a case. A case's series are analysed in one model, unlike measures.
role series { holds labels }

# A class or school that several cases or people share. Models can let terms vary by it, and group
# designs cluster their errors by it.
role cluster { holds labels }

# Splits the file into studies that are analysed apart.
role study { holds labels }

# Splits the file into outcome measures that are analysed apart.
role measure { holds labels }

# The level that a changing-criterion design asked for in that session. Blank in baseline.
role criterion { holds numbers }

# A phase's or group's reported mean, in place of its outcomes.
role mean { holds numbers }

# A phase's or group's reported standard deviation.
role sd { holds numbers }

# A phase's reported variance, or the sampling variance of an `estimate`.
role variance { holds numbers }

# The number of observations behind a reported mean, or behind reported `events`.
role count { holds numbers }

# An effect size that was computed elsewhere.
role estimate { holds numbers }

# The standard error of an `estimate`.
role se { holds numbers }

# The arm that a row is in, with labels that `groups` lists. In a trial, the arm assigned.
role group { holds labels }

# The outcome as it was measured before treatment.
role pretest { holds numbers }

# Other things known before treatment. A column of text is compared label by label.
role covariates { holds columns }

# Covariates that are labels even if they look like numbers, such as sites or blocks.
role categories { holds columns }

# The treatment that was really received: 0 or 1, yes or no, a label of `groups`, or an amount.
role exposure { holds numbers }

# Columns that move the exposure, and have no other route to the outcome.
role instruments { holds columns }

# In simultaneous equations, columns that move the outcome and have no other route to the exposure.
role outcome_instruments { holds columns }

# What treatment changes on its way to the outcome.
role mediator { holds numbers }

# What the size of an effect may depend on. Without this role the pretest serves.
role moderator { holds numbers }

# The score that a cutoff was applied to.
role running { holds numbers }

# The occasion of a row, with labels that `periods` lists. A crossover may simply number them.
role period { holds labels }

# The person or place that several rows belong to.
role unit { holds labels }

# The matched pair that a row belongs to.
role pair { holds labels }

# A matched pair's treated outcome minus its control's, as in `difference = tutored - untutored`.
role difference { holds numbers }

# The column whose slope is wanted.
role predictor { holds numbers }

# The predictor as measured again at the time of the outcome, in a cross-lagged panel.
role later_predictor { holds numbers }

# A second measurement of the pretest or predictor, from which its reliability is estimated.
role retest { holds numbers }

# The reported number of people in a group who had a yes-or-no outcome.
role events { holds numbers }

# The control group's `mean`, where one row reports both groups.
role control_mean { holds numbers }

# The control group's `sd`, where one row reports both groups.
role control_sd { holds numbers }

# The control group's `count`, where one row reports both groups.
role control_count { holds numbers }

# The control group's `events`, where one row reports both groups.
role control_events { holds numbers }
