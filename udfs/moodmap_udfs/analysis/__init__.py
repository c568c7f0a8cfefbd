"""The executors' part of the analysis."""
