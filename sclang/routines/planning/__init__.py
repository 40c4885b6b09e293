"""Reliability studies, and the trials that are planned from them."""
