"""Documents and labels that arrive in files."""
