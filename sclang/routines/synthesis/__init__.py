"""Pooled effects."""
