"""Kinds of feature, one a module, each with `blocks(tokens, wanted) -> Iterable[Block]`.

A kind is made where a recipe's `[features]` sets the key of its module's name.
"""
