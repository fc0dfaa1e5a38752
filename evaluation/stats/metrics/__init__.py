"""How well predictions match gold, with intervals."""
