"""The engine `accurate`: the head for entities of the model of that name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.lists import Names, names_of
from moodmap_udfs.entities.spans import Spans, decode
from moodmap_udfs.model import Model, softmax
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.words import Words

if TYPE_CHECKING:
    from moodmap_udfs.scorers.multitask import Multitask

_LEAST_CHANCE = 0.5


@dataclass(frozen=True)
class Accurate:
    model: Model

    def find(self, texts: pa.Array, seen: ModelInput, aliases: Aliases) -> Names:
        if seen.label_tags != self.model.label_tags:
            seen = self.model.read(seen.whole)  # so that the names are those that `run` finds
        tags = cast("Multitask", self.model.scorer).encode(seen).tags
        return names_of(seen.whole_words, spans_of(seen.whole_words, tags), aliases)


def spans_of(words: Words, logits: np.ndarray) -> Spans:
    return decode(words, np.arange(len(logits)), softmax(logits), _LEAST_CHANCE)


def load(files: Files) -> Accurate:
    return Accurate(Model.from_files(files))
