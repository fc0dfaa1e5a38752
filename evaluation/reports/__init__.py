"""Results that the worker computes, kept with what they were computed from."""
