"""Documents, each with all that was said about it."""
