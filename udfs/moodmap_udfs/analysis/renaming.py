"""Give entities other keys and names than they were stored with, as the analysis reads them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.analysis.counted import as_entity_lists
from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.keys import key_vocabulary
from moodmap_udfs.entities.spans import SPAN_TYPES
from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.vocabulary import Vocabulary


def apply_corrections(batch: pa.RecordBatch, *, aliases: Aliases) -> Columns:
    """A use is looked up by its spelling, and else by the key that earlier aliases gave it."""
    keys = Vocabulary.of(batch["keys"].flatten())
    own_keys = key_vocabulary(Vocabulary.of(batch["spellings"].flatten()))
    spelt = np.flatnonzero(aliases.lists(own_keys))
    types = pc.index_in(batch["types"].flatten(), pa.array(SPAN_TYPES)).fill_null(0).to_numpy()
    listed = aliases.applied_to(keys.replaced(spelt, own_keys[spelt].to_arrow()), types)
    retyped = as_entity_lists(batch, pa.array(SPAN_TYPES).take(listed.types))
    return _renamed(batch, listed.keys, listed.names) | {"types": retyped}


@dataclass(frozen=True)
class Merger:
    merges: pl.DataFrame  # the `key` and the `name` of the entity that each `variant` key joins

    def __call__(self, batch: pa.RecordBatch) -> Columns:
        keys = Vocabulary.of(batch["keys"].flatten())
        rows, (merged, names) = self._variants.find(keys.hashes), self._entities
        chosen = np.where(rows < 0, np.arange(len(keys)), len(keys) + rows)
        return _renamed(batch, (keys + merged)[chosen], names.take(pa.array(rows, mask=rows < 0)))

    @cached_property
    def _variants(self) -> HashIndex:
        return HashIndex.of(hash_words(self.merges["variant"]))

    @cached_property
    def _entities(self) -> tuple[Vocabulary, pa.Array]:
        return Vocabulary.of(self.merges["key"]), self.merges["name"].to_arrow().cast(pa.string())


def _renamed(batch: pa.RecordBatch, keys: Vocabulary, names: pa.Array) -> dict[str, pa.Array]:
    columns = {"keys": as_entity_lists(batch, keys.to_arrow().cast(pa.string()))}
    if "names" in batch.schema.names:
        columns["names"] = as_entity_lists(batch, pc.coalesce(names, batch["names"].flatten()))
    return columns
