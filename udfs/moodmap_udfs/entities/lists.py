"""Spans as the column `entities`: for each tweet a list of structs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.codes import with_airports, with_cashtags
from moodmap_udfs.entities.firms import with_firms
from moodmap_udfs.entities.keys import key_vocabulary
from moodmap_udfs.entities.spans import MENTION, SPAN_TYPES, Spans, mentions
from moodmap_udfs.kernels.names import spell_names
from moodmap_udfs.text.tokens import offsets_of
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import Words

ENTITY = pa.struct(
    dict.fromkeys(["text", "type", "key"], pa.string())
    | dict.fromkeys(["start", "end"], pa.int32())
    | dict.fromkeys(["towards", "emotion", "listed_as"], pa.string())
)
_LONGEST_NAME = 12  # in words; a longer span is a tagger's slip
# The keys of what corpora put in the place of a handle or a link.
_PLACEHOLDERS = """
    user username userid atuser mention usermention handle anon anonymized redacted url httpurl
""".split()


@dataclass(frozen=True)
class Names:
    """The names that an engine found, in the order of their tweets."""

    texts: Vocabulary
    types: np.ndarray  # places in SPAN_TYPES
    tweets: np.ndarray
    starts: np.ndarray  # in characters, or -1 if the stored text spells the name otherwise
    ends: np.ndarray

    @staticmethod
    def of_tables(texts: pa.Array, *tables: pl.DataFrame) -> "Names":
        """Take rows of `text`, `type` and `tweet`, and look for each name among the `texts`."""
        rows = pl.concat(tables).sort("tweet", maintain_order=True)
        types = rows["type"].cast(pl.Enum(SPAN_TYPES)).to_physical().to_numpy()
        starts = np.fromiter(_starts(texts.to_pylist(), rows), np.int32)
        ends = starts + rows["text"].str.len_chars().to_numpy()
        return Names(Vocabulary.of(rows["text"]), types, rows["tweet"].to_numpy(), starts, ends)


def names_of(words: Words, tagged: Spans, aliases: Aliases) -> Names:
    """Gather the tagged names, those that rules or the user's list find, and the mentions."""
    spans = tagged[tagged.ends - tagged.starts <= _LONGEST_NAME]
    for add in (with_firms, with_airports, with_cashtags, aliases.added_to):
        spans = add(spans, words)
    spans, written = spans + mentions(words), words.written
    parts = written.vocabulary.octets, written.vocabulary.bounds, written.ids
    texts = spell_names(*parts, words.gaps, words.tag_places, spans.starts, spans.ends)
    starts, ends = words.places[0][spans.starts], words.places[1][spans.ends - 1]
    return Names(Vocabulary(*texts), spans.types, written.tweet_at(spans.starts), starts, ends)


def as_lists(
    names: Names, tweets: int, aliases: Aliases, is_read: np.ndarray | None = None
) -> pa.Array:
    """A tweet that `is_read` does not mark gets an empty list. No entity has a side yet."""
    own_keys = key_vocabulary(names.texts)
    listed = aliases.applied_to(own_keys, names.types)
    is_marked = (listed.types == MENTION) | _is_cashtag(names.texts)
    is_name = (is_marked | ~_is_slight(own_keys)) & ~own_keys.is_in(_PLACEHOLDERS)
    is_kept = (is_name | listed.is_listed) & ~listed.is_ignored & (np.diff(own_keys.bounds) > 0)
    kept = np.flatnonzero(is_kept if is_read is None else is_kept & is_read[names.tweets])
    is_lost, unknown = names.starts[kept] < 0, pa.nulls(len(kept), pa.string())
    fields = [
        names.texts[kept].to_arrow().cast(pa.string()),
        pa.array(SPAN_TYPES).take(listed.types[kept]),
        listed.keys[kept].to_arrow().cast(pa.string()),
        *(pa.array(each[kept], pa.int32(), is_lost) for each in (names.starts, names.ends)),
        unknown,
        unknown,
        listed.names.take(kept),
    ]
    offsets = offsets_of(np.bincount(names.tweets[kept], minlength=tweets))
    return pa.ListArray.from_arrays(
        offsets, pa.StructArray.from_arrays(fields, fields=list(ENTITY))
    )


def _starts(texts: list[str], rows: pl.DataFrame) -> Iterator[int]:
    """A name that a tweet has twice is looked for again after its first use."""
    reached: dict[tuple[int, str], int] = {}
    for tweet, name in rows.select("tweet", "text").iter_rows():
        text = texts[tweet]
        start = text.find(name, reached.get((tweet, name), 0))
        while start >= 0 and _is_one_word(text[start + len(name) - 1 : start + len(name) + 1]):
            start = text.find(name, start + 1)
        reached[tweet, name] = start + len(name) if start >= 0 else len(text)
        yield start


def _is_one_word(pair: str) -> bool:
    return bool(re.fullmatch(r"\w\w", pair, re.ASCII))


def _is_cashtag(texts: Vocabulary) -> np.ndarray:
    return np.asarray(pc.starts_with(texts.to_arrow(), "$"))


def _is_slight(keys: Vocabulary) -> np.ndarray:
    """A number, or a single letter, is no name."""
    is_number = pc.ascii_is_decimal(keys.to_arrow()).to_numpy(zero_copy_only=False)
    return is_number | (np.diff(keys.bounds) == 1)
