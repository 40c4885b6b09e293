"""Figures: what each shows (`exhibits`), and how it is drawn."""
