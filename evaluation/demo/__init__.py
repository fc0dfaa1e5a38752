"""Projects with simulated annotators, for a first look."""
