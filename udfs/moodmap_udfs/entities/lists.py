"""Spans as the column `entities`: for each tweet a list of `{text, type, key}`."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.firms import with_firms
from moodmap_udfs.entities.keys import key_vocabulary
from moodmap_udfs.entities.spans import MENTION, SPAN_TYPES, Spans, mentions
from moodmap_udfs.kernels.names import spell_names
from moodmap_udfs.text.tokens import offsets_of
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import Words

_LONGEST_NAME = 12  # in words; a longer span is a tagger's slip


@dataclass(frozen=True)
class Names:
    """The names that an engine found, in the order of their tweets."""

    texts: Vocabulary
    types: np.ndarray  # places in SPAN_TYPES
    tweets: np.ndarray

    @staticmethod
    def of_tables(*tables: pl.DataFrame) -> "Names":
        """Take rows of `text`, `type` and `tweet`."""
        rows = pl.concat(tables).sort("tweet", maintain_order=True)
        types = rows["type"].cast(pl.Enum(SPAN_TYPES)).to_physical().to_numpy()
        return Names(Vocabulary.of(rows["text"]), types, rows["tweet"].to_numpy())


def names_of(words: Words, tagged: Spans, aliases: Aliases) -> Names:
    """Gather the tagged names, the listed ones and the mentions."""
    tagged = with_firms(tagged[tagged.ends - tagged.starts <= _LONGEST_NAME], words)
    spans, written = aliases.added_to(tagged, words) + mentions(words), words.written
    parts = written.vocabulary.octets, written.vocabulary.bounds, written.ids
    texts = spell_names(*parts, words.gaps, words.tag_places, spans.starts, spans.ends)
    return Names(Vocabulary(*texts), spans.types, written.tweet_at(spans.starts))


def as_lists(
    names: Names, tweets: int, aliases: Aliases, is_read: np.ndarray | None = None
) -> pa.Array:
    """A tweet that `is_read` does not mark gets an empty list."""
    keys, types, is_listed, is_ignored = aliases.applied_to(
        key_vocabulary(names.texts), names.types
    )
    is_name = (types == MENTION) | is_listed | ~_is_slight(keys)
    is_kept = is_name & ~is_ignored & (np.diff(keys.bounds) > 0)
    kept = np.flatnonzero(is_kept if is_read is None else is_kept & is_read[names.tweets])
    fields = {
        "text": names.texts[kept].to_arrow().cast(pa.string()),
        "type": pa.array(SPAN_TYPES).take(types[kept]),
        "key": keys[kept].to_arrow().cast(pa.string()),
    }
    offsets = offsets_of(np.bincount(names.tweets[kept], minlength=tweets))
    return pa.ListArray.from_arrays(
        offsets, pa.StructArray.from_arrays(list(fields.values()), list(fields))
    )


def _is_slight(keys: Vocabulary) -> np.ndarray:
    """A number, or a single letter, is no name."""
    is_number = pc.ascii_is_decimal(keys.to_arrow()).to_numpy(zero_copy_only=False)
    return is_number | (np.diff(keys.bounds) == 1)
