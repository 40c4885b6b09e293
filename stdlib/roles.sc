# The parts that columns play in `data`.

# The participant, or whatever else was measured repeatedly.
role case { holds labels }

# The session, day or date.
role time { holds numbers }

# The condition in force, with labels that `phases` lists.
role phase { holds labels }

# What was measured.
role outcome { holds numbers }

# A behaviour or setting within a case: a level of one model.
role series { holds labels }

# A class or school above the cases: a level of one model.
role cluster { holds labels }

# Splits the file into studies that are analysed apart.
role study { holds labels }

# Splits the file into outcome measures that are analysed apart.
role measure { holds labels }

# The level that a changing-criterion design asked for in that session. Blank in baseline.
role criterion { holds numbers }

# A phase's reported mean, in place of its outcomes.
role mean { holds numbers }

# A phase's reported standard deviation.
role sd { holds numbers }

# A phase's reported variance, or the sampling variance of an `estimate`.
role variance { holds numbers }

# The number of observations behind a reported mean.
role count { holds numbers }

# An effect size that was computed elsewhere.
role estimate { holds numbers }

# The standard error of an `estimate`.
role se { holds numbers }
