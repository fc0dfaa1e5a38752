"""People who can sign in, their tokens, and the links that let them in."""
