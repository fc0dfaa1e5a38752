"""The guideline: its draft, and its immutable revisions."""
