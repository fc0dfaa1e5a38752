"""A gold version, packed for publication."""
