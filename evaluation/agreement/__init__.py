"""How well annotators agree, and where they don't."""
