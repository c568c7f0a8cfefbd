"""Parsers of files that must be read from start to end. Each turns a stream into records."""

MAX_TEXT_BYTES = 200_000
MAX_LINE = 20_000_000  # a page of 500 tweets from the API has some 3 million characters
MAX_DOCUMENT = 250_000_000  # characters of one JSON object that holds a whole file's posts
# How programs write that a value is missing. Case counts, since "Nan" and "na" are words.
MISSING = (
    *("", "NA", "N/A", "n/a", "<NA>", "#N/A", "NaN", "nan", "NaT", "None", "null", "NULL", r"\N"),
    *("#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "[deleted]", "[removed]"),
    '"NaN"',  # as Spark quotes JSON's bare NaN
)
RETWEET_START = "RT @"
TITLE_ROWS = 30  # that a table's header is looked for in
