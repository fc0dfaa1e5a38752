"""Annotators' questions, and the lead's replies."""
