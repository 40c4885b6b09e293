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
