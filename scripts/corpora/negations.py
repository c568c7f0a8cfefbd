"""Real sentences, negated by rule."""

import polars as pl

_NEGATIONS = {
    r"(?i)\b(is|am|i'?m|it'?s|that'?s|you'?re|feeling) (?:so )?": "$1 not ",
    r"(?i)\b(was|are|were) (?:so )?": "${1}n't ",
    r"(?i)\b(i) (love|like|hate|feel|miss|want|enjoy|have)\b": "$1 don't $2",
    r"(?i)\b(good|great|happy|bad|fun|nice|cool|awesome|excited|sad|worried|impressed)\b": "not $1",
}


def negated_pairs(tweets: pl.DataFrame) -> pl.DataFrame:
    """Give short sentences as they are and negated, so that only the negation tells them apart."""
    sentence = pl.col("text").str.extract_all(r"[^.!?]+[.!?]*").list.first()
    plain = tweets.with_columns(sentence).filter(
        pl.col("text").str.len_chars() < 70, ~pl.col("text").str.contains(r"(?i)\bnot?\b|n'?t\b")
    )
    pairs = []
    for pattern, negation in _NEGATIONS.items():
        chosen = plain.filter(pl.col("text").str.contains(pattern))
        pairs += [chosen, chosen.with_columns(pl.col("text").str.replace(pattern, negation))]
    return pl.concat(pairs)
