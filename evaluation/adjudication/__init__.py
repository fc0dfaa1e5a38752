"""Experts' decisions on disputed documents."""
