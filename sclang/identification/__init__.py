"""Applies the library's rules to checked results: a point, bounds, or a refusal that says why."""
