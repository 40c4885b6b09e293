"""A plan in words: what each result means, what it rests on, and how it is computed."""
