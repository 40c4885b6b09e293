"""Checks that rest on a study's design."""
