"""Moving a project between installations as one file."""
