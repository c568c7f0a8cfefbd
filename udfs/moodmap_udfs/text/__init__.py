"""Tokens, emoji and the other things that every model reads of a text."""
