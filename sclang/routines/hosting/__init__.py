"""Estimands that a host program brings."""
