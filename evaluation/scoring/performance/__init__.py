"""How well a model's predictions match gold, for each type of question."""
