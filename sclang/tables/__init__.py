"""Files and data frames to validated arrays."""
