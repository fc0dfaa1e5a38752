"""The texts to be labelled."""
