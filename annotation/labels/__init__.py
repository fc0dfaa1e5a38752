"""What annotators answered."""
