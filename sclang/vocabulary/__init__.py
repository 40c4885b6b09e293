"""The words that `stdlib/` declares, and the types of their arguments."""
