"""Rows to text, JSON and CSV. Renderers round and lay out, and compute nothing."""
