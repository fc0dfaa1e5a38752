"""Immutable gold versions."""
