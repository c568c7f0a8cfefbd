"""The steps that build the default model's head for `towards`."""
