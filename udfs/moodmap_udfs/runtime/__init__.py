"""What carries batches, models and shuffles between Spark and our functions."""
