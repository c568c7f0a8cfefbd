"""The executors' part of training."""
