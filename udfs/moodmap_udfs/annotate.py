"""The pass over a batch that tokenises it once, labels it and finds its entities."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.engines import Engine
from moodmap_udfs.entities.lists import as_lists
from moodmap_udfs.entities.wordings import text_fingerprints
from moodmap_udfs.model import Model
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.broadcast import BroadcastModel
from moodmap_udfs.text.language_check import language_codes
from moodmap_udfs.text.tokens import RawTokens, split
from moodmap_udfs.text.words import Words, words_of
from moodmap_udfs.tokenisers import Tokeniser


@dataclass(frozen=True)
class Tagging:
    engine: BroadcastModel[Engine]
    aliases: BroadcastModel[Aliases]


def annotate(
    batch: pa.RecordBatch,
    *,
    model: BroadcastModel[Model] | None,
    tagging: Tagging | None,
    by_valence: bool,
    keeps_language: bool,
) -> Columns:
    """A tweet that has no emotion, for its language or for lack of a text, gets no entities."""
    texts, tokeniser = batch["text"], model.get().tokeniser if model else Tokeniser()
    tokens = tokeniser.split(texts)
    columns = {"emotion": batch["emotion"]} if "emotion" in batch.schema.names else {}
    if model:
        model_input, codes = model.get().read(tokens), language_codes(batch)
        columns = dict(model.get().classify(texts, model_input, codes, by_valence=by_valence))
        if keeps_language:
            del columns["language"]
        if texts.null_count:
            columns = {name: pc.if_else(texts.is_valid(), c, None) for name, c in columns.items()}
    if tagging:
        words = words_of(cast(RawTokens, tokens) if tokeniser == Tokeniser() else split(texts))
        is_read = np.asarray(pc.is_valid(columns["emotion"])) if columns else None
        engine, aliases = tagging.engine.get(), tagging.aliases.get()
        columns["entities"] = entities_of(texts, words, engine, aliases, is_read)
        columns["wording"] = text_fingerprints(words)
    return columns


def entities_of(
    texts: pa.Array,
    words: Words,
    engine: Engine,
    aliases: Aliases,
    is_read: np.ndarray | None = None,
) -> pa.Array:
    return as_lists(engine.find(texts, words, aliases), len(texts), aliases, is_read)
