"""“The innkeepers’ guest books”: label sets, a scale, a number and spans, all asked of each text."""
