"""Statistics: arrays in, estimates out. Nothing here knows of Django or of question types."""
