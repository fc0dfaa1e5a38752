"""Erasing a person, or the text of documents, from all that a project stores."""
