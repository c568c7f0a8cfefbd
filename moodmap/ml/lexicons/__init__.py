"""Word lists: those that a recipe reads, and those that training finds."""
