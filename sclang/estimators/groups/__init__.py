"""Estimators for group designs: named columns of one data set in, a `GroupFit` out.

docs/methods/groups.md gives the formulas.
"""
