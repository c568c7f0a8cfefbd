"""Choose the words that the bundled models may not see."""
