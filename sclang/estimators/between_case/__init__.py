"""The between-case standardised mean difference (Pustejovsky 2013, chapter 3)."""
