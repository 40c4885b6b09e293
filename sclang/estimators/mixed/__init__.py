"""Restricted maximum likelihood for nested linear mixed models, on a batch of data sets at once.

docs/methods/reml.md gives the formulas.
"""
