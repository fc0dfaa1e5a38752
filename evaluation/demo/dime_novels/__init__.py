"""“Violence in dime novels”: a naive guideline, and the revisions that mend it."""
