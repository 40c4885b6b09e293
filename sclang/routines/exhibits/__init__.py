"""What the figures of a run show. Nothing here is imported unless figures are wanted."""
