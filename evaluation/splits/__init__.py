"""Stored partitions of the documents, and the seal on test labels."""
