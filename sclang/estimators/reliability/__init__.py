"""Generalizability theory: from facets and ratings to the reliability of a measurement plan.

`terms` and `plans` need no NumPy, so nothing is imported here.
docs/methods/reliability.md gives the formulas.
"""
