"""What both bundled models share: the logits of a tweet, and how they are taught and calibrated."""
