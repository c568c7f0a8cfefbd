"""Ways to turn a fold's texts into the vectors that a classifier is fitted on."""
