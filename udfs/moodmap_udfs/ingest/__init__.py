"""Parsers of files that must be read from start to end. Each turns a stream into records."""

MAX_TEXT_BYTES = 200_000
MAX_LINE = 20_000_000  # a page of 500 tweets from the API has some 3 million characters
TITLE_ROWS = 30  # that a table's header is looked for in
