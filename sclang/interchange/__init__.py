"""Programs and results as JSON, for other tools and for later.

A program that comes as JSON is written out as a spec, so that the one checker judges it.
"""
