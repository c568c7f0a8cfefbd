"""The user's own names: which spellings are one entity, and which entities to leave out."""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.entities.spans import MENTION, SPAN_TYPES, Spans
from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.phrases import Phrases
from moodmap_udfs.text.tokens import Tokens, split
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import Words, words_of

SCHEMA = {
    "spelling": pl.String,
    "own_key": pl.String,  # the spelling's
    "key": pl.String,  # the entity's
    "name": pl.String,
    "type": pl.String,
    "is_type_given": pl.Boolean,  # if not, the tagger's own verdict comes first
    "is_everyday": pl.Boolean,  # an ordinary word too, as "United" and "US" are
    "is_ignored": pl.Boolean,
}
_TYPE_NUMBER = pl.col("type").cast(pl.Enum(SPAN_TYPES)).to_physical()


class Listed(NamedTuple):
    """Some names, with what the aliases say of those that they list."""

    keys: Vocabulary
    types: np.ndarray
    names: pa.Array
    is_listed: np.ndarray
    is_ignored: np.ndarray


@dataclass(frozen=True)
class Aliases:
    table: pl.DataFrame  # of SCHEMA

    def files(self) -> Files:
        return {"aliases.arrow": self.table.write_ipc(None).getvalue()}

    @staticmethod
    def from_files(files: Files) -> "Aliases":
        return Aliases(pl.read_ipc(io.BytesIO(files["aliases.arrow"])))

    def added_to(self, tagged: Spans, words: Words) -> Spans:
        """Add the names that the tagger missed. One within a longer name is left alone."""
        return tagged.overlaid(self._search(words)) if len(self.table) else tagged

    def lists(self, keys: Vocabulary) -> np.ndarray:
        return self._own_keys.has(keys.hashes)

    def applied_to(self, keys: Vocabulary, types: np.ndarray) -> Listed:
        """Look some names up by their own `keys`."""
        is_ignored = np.zeros(len(keys), bool)
        if self.table.is_empty():
            return Listed(keys, types, pa.nulls(len(keys), pa.string()), is_ignored, is_ignored)
        rows = self._own_keys.find(keys.hashes)
        listed = np.flatnonzero(rows >= 0)
        entries, types = self._typed[rows[listed]], types.copy()
        is_ignored[listed] = entries["is_ignored"].to_numpy()
        is_given = entries["is_type_given"].fill_null(False).to_numpy() & (types[listed] != MENTION)
        types[listed[is_given]] = entries["type"].filter(is_given).to_numpy()
        names = self._names.take(pa.array(rows, mask=rows < 0))
        return Listed(keys.replaced(listed, entries["key"]), types, names, rows >= 0, is_ignored)

    def _search(self, words: Words) -> Spans:
        phrases, rows = self._phrases
        starts, ends, found = phrases.find(words)
        named = rows[found]
        as_written = words.written.vocabulary[words.written.ids[starts]].words
        is_alike = (as_written == named["spelling"]).to_numpy() & ~words.is_shouted(starts)
        spans = Spans(starts, ends, named["type"].to_numpy())
        return spans[~named["is_everyday"].to_numpy() | is_alike]

    @cached_property
    def sought(self) -> pl.DataFrame:
        """The rows to look for in running text: not handles, and not names to ignore."""
        return self.table.filter(~pl.col("is_ignored"), ~pl.col("spelling").str.starts_with("@"))

    @cached_property
    def _phrases(self) -> tuple[Phrases, pl.DataFrame]:
        """Each name's words, and all of them run together as in a hashtag."""
        names = self.sought.with_columns(_TYPE_NUMBER)
        norms = words_of(split(names["spelling"])).norms.to_lists()
        spelt = [norms, norms.list.join("").str.split(" ")]
        rows = pl.concat(names.with_columns(norms=each) for each in spelt)
        rows = rows.filter(pl.col("norms").list.len() > 0).sort("is_everyday", maintain_order=True)
        return Phrases(Tokens.of_lists(rows["norms"])), rows.drop("norms")

    @cached_property
    def _own_keys(self) -> HashIndex:
        return HashIndex.of(hash_words(self.table["own_key"]))

    @cached_property
    def _names(self) -> pa.Array:
        return self.table["name"].to_arrow().cast(pa.string())

    @cached_property
    def _typed(self) -> pl.DataFrame:
        return self.table.with_columns(_TYPE_NUMBER)
