"""Power, sample size and the best use of a budget in multisite and cluster-randomised trials.

docs/methods/trials.md gives the formulas.
"""
