"""The session, its jars, and what every stage does with DataFrames."""
