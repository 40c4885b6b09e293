"""Effects within each series."""
