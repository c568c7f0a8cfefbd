"""Spans as the column `entities`: for each tweet a list of `{text, type, key}`."""

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.keys import keys_of
from moodmap_udfs.entities.spans import SPAN_TYPES, Spans, mentions
from moodmap_udfs.entities.words import TAG_START, Words
from moodmap_udfs.text.tokens import SPACE, Tokens, ranges

_LONGEST_NAME = 12  # in words; a longer span is a tagger's slip


def names_of(words: Words, tagged: Spans, aliases: Aliases) -> pl.DataFrame:
    """Give a row for each of the tagged names, the aliases and the mentions."""
    tagged = tagged[tagged.ends - tagged.starts <= _LONGEST_NAME]
    spans = aliases.added_to(tagged, words) + mentions(words)
    found = {
        "text": _texts(words, spans),
        "type": pl.Series(SPAN_TYPES).gather(spans.types),
        "tweet": words.norms.tweet_at(spans.starts),
    }
    return pl.DataFrame(found)


def as_lists(
    found: pl.DataFrame, tweets: int, aliases: Aliases, is_read: np.ndarray | None = None
) -> pa.Array:
    """Take rows of `text`, `type` and `tweet`, in the order of their tweets.

    A tweet that `is_read` does not mark gets an empty list.
    """
    entities = found.with_columns(key=keys_of(found["text"]))
    is_slight = pl.col("key").str.contains("^(?:[0-9]*|[a-z])$")
    is_listed = pl.col("key").is_in(aliases.table["own_key"].implode())
    is_name = (pl.col("type") == "MENTION") | ~is_slight | is_listed
    is_wanted = is_read is None or pl.Series(is_read[found["tweet"].to_numpy()])
    entities = aliases.applied_to(entities.filter(is_name & (pl.col("key") != "") & is_wanted))
    offsets = np.searchsorted(entities["tweet"].to_numpy(), np.arange(tweets + 1))
    fields = {name: entities[name].to_arrow().cast(pa.string()) for name in ("text", "type", "key")}
    structs = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), structs)


def _texts(words: Words, spans: Spans) -> pl.Series:
    written = words.written
    texts = written.words.gather(written.ids[spans.starts])
    longer = np.flatnonzero(spans.ends - spans.starts > 1)
    sizes = (spans.ends - spans.starts)[longer] - 1
    rest = ranges(spans.starts[longer] + 1, sizes)
    between = (words.gaps[rest] == SPACE) + 2 * (words.tag_places[rest] == TAG_START)
    parts = pl.Series(["", " ", "#", " #"]).gather(between) + written.words.gather(
        written.ids[rest]
    )
    endings = Tokens(parts, np.arange(len(parts)), np.append(0, np.cumsum(sizes))).to_lists()
    return texts.scatter(longer, texts.gather(longer) + endings.list.join(""))
