"""Syntax to IR: names, types and units. Identification then judges each result."""
