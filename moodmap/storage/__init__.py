"""Paths, output folders and MongoDB collections: where results are kept, and how safely."""
