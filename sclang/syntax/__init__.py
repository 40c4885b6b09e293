"""Text to a tree with spans. Lark's own types stop here."""
