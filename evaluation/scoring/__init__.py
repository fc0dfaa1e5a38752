"""From the values of a question to statistics."""
