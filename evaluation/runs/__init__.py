"""Uploaded predictions and their scores."""
