"""The pass over a batch that tokenises it once, labels it and finds its entities."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.engines import Engine
from moodmap_udfs.entities.engines.accurate import Accurate
from moodmap_udfs.entities.lists import as_lists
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
    unwanted: Collection[str],
) -> Columns:
    """A tweet that has no emotion, for its language or for lack of a text, gets no entities."""
    texts, tokeniser = batch["text"], model.get().tokeniser if model else Tokeniser()
    seen = ModelInput(tokeniser.split(texts), model.get().label_tags if model else {})
    columns = {"emotion": batch["emotion"]} if "emotion" in batch.schema.names else {}
    if model:
        codes = language_codes(batch)
        found = model.get().classify(texts, seen, codes, confidence_in=confidence_in)
        columns = {name: column for name, column in found.items() if name not in unwanted}
        if texts.null_count:
            columns = {name: pc.if_else(texts.is_valid(), c, None) for name, c in columns.items()}
    if tagging:
        seen = seen if tokeniser == Tokeniser() else ModelInput(split(texts), {})
        is_read = np.asarray(pc.is_valid(columns["emotion"])) if columns else None
        engine = tagging.engine.get() if tagging.engine else Accurate(cast(Any, model).get())
        columns["entities"] = entities_of(texts, seen, engine, tagging.aliases.get(), is_read)
        columns["wording"] = text_fingerprints(seen.whole_words)
    return columns


def entities_of(
    texts: pa.Array,
    seen: ModelInput,
    engine: Engine,
    aliases: Aliases,
    is_read: np.ndarray | None = None,
) -> pa.Array:
    return as_lists(engine.find(texts, seen, aliases), len(texts), aliases, is_read)
