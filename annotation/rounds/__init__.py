"""Rounds: which documents, which annotators, and who labels what next."""
