"""The pass over a batch that tokenises it once, labels it and finds its entities."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.engines import Engine
from moodmap_udfs.entities.engines.accurate import Accurate
from moodmap_udfs.entities.lists import as_lists
from moodmap_udfs.entities.sides import with_sides
from moodmap_udfs.entities.wordings import text_fingerprints
from moodmap_udfs.model import Answer, Model
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.broadcast import BroadcastModel
from moodmap_udfs.text.language_check import language_codes
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import split
from moodmap_udfs.tokenisers import Tokeniser


@dataclass(frozen=True)
class Tagging:
    engine: BroadcastModel[Engine] | None  # None for the emotion model's own head
    aliases: BroadcastModel[Aliases]


def annotate(
    batch: pa.RecordBatch,
    *,
    model: BroadcastModel[Model] | None,
    tagging: Tagging | None,
    confidence_in: Answer,
    wanted: Collection[str],
) -> Columns:
    """A tweet that has no emotion, for its language or for lack of a text, gets no entities.

    Where the model's `emotion` is not `wanted`, it only says what is felt about each entity.
    """
    texts, loaded = batch["text"], model.get() if model else None
    tokeniser, found = loaded.tokeniser if loaded else Tokeniser(), dict[str, pa.Array]()
    seen = ModelInput(tokeniser.split(texts), loaded.label_tags if loaded else {})
    if loaded:
        found |= loaded.classify(texts, seen, language_codes(batch), confidence_in=confidence_in)
        if texts.null_count:
            found = {name: pc.if_else(texts.is_valid(), c, None) for name, c in found.items()}
    columns = {name: column for name, column in found.items() if name in wanted}
    if "entities" not in wanted:
        return columns

    stored = dict(zip(batch.schema.names, batch.columns, strict=True))
    emotions = (stored | columns).get("emotion")
    seen = seen if tokeniser == Tokeniser() else ModelInput(split(texts), {})
    if tagging:
        is_read = None if emotions is None else np.asarray(pc.is_valid(emotions))
        engine = tagging.engine.get() if tagging.engine else Accurate(cast(Model, loaded))
        stored["entities"] = entities_of(texts, seen, engine, tagging.aliases.get(), is_read)
    emotions = pa.nulls(len(texts), pa.string()) if emotions is None else emotions
    return columns | {
        "entities": with_sides(stored["entities"], emotions, seen, loaded, found),
        "wording": text_fingerprints(seen.whole_words),
    }


def entities_of(
    texts: pa.Array,
    seen: ModelInput,
    engine: Engine,
    aliases: Aliases,
    is_read: np.ndarray | None = None,
) -> pa.Array:
    return as_lists(engine.find(texts, seen, aliases), len(texts), aliases, is_read)
