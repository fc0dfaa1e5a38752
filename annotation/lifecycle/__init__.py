"""Starting, configuring, archiving and deleting a project."""
