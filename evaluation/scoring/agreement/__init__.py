"""How far annotators agree on one question, and where they don't. A class for each kind of value."""
