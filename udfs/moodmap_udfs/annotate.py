"""The pass over a batch that tokenises it once, labels it and finds its entities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.lists import as_lists, entity_lists
from moodmap_udfs.entities.tagger import Tagger
from moodmap_udfs.entities.wordings import wordings_of
from moodmap_udfs.entities.words import Words, words_of
from moodmap_udfs.model import Model
from moodmap_udfs.runtime.batches import Columns, Parcel
from moodmap_udfs.text.tokens import split
from moodmap_udfs.tokenisers import Tokeniser

# A function gives a row of `tweet`, `text` and `type` for each name in some texts.
Engine = Tagger | Callable[[pl.Series, Aliases], pl.DataFrame]


@dataclass(frozen=True)
class Tagging:
    engine: Parcel[Tagger] | Engine
    aliases: Parcel[Aliases]


def annotate(
    batch: pa.RecordBatch,
    *,
    model: Parcel[Model] | None = None,
    tagging: Tagging | None = None,
    by_side: bool = False,
) -> Columns:
    """A tweet that has no emotion, for its language, gets no entities."""
    tokeniser = model.opened().tokeniser if model else Tokeniser()
    written = tokeniser.split(batch["text"])
    columns = {"emotion": batch["emotion"]} if "emotion" in batch.schema.names else {}
    if model:
        reading = model.opened().read(written)
        columns = dict(model.opened().classify(reading, language_codes(batch), by_side=by_side))
    if tagging:
        words = words_of(written if tokeniser == Tokeniser() else split(batch["text"]))
        is_read = pl.Series(columns["emotion"]).is_not_null().to_numpy() if columns else None
        engine = tagging.engine.opened() if isinstance(tagging.engine, Parcel) else tagging.engine
        aliases = tagging.aliases.opened()
        columns["entities"] = entities_of(batch["text"], words, engine, aliases, is_read)
        columns["wording"] = wordings_of(words)
    return columns


def entities_of(
    texts: pa.Array,
    words: Words,
    engine: Engine,
    aliases: Aliases,
    is_read: np.ndarray | None = None,
) -> pa.Array:
    if isinstance(engine, Tagger):
        return entity_lists(words, engine.spans(words), aliases, is_read)
    found = engine(pl.Series(texts), aliases).sort("tweet", maintain_order=True)
    return as_lists(found, len(texts), aliases, is_read)


def language_codes(batch: pa.RecordBatch) -> pl.Series:
    codes = batch["lang"] if "lang" in batch.schema.names else pa.nulls(len(batch))
    return pl.Series(codes).cast(pl.String)
