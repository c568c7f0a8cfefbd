"""Hugging Face models: loading, fine-tuning, export and translation. Needs the `neural` extra."""
