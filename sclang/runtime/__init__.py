"""Runs a plan on data."""
