"""Emotion from emoji and emoticons alone. The commonest wins, and between equals the last."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.emojis import STYLING
from moodmap_udfs.text.emoticons import emotion_of
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.tokenisers import Tokeniser

TOKENISER = Tokeniser("symbols")
_DOUBT = 0.01  # the votes that every label starts with


@dataclass(frozen=True)
class Symbols:
    emotions: Sequence[str]  # the last is for a text that shows none of the others
    kind = "symbols"

    def scores(self, model_input: ModelInput) -> np.ndarray:
        tokens = model_input.whole
        places = {emotion: place for place, emotion in enumerate(self.emotions)}
        shown = np.array([places.get(emotion_of(word) or "", -1) for word in tokens.words], int)
        positions = tokens.where(pl.Series(shown >= 0))
        tweets = tokens.tweet_at(positions)
        votes = np.full((len(tokens), len(places)), _DOUBT, np.float32)
        to_end = tokens.offsets[tweets + 1] - positions
        np.add.at(votes, (tweets, shown[tokens.ids[positions]]), 1 + 0.5 ** (to_end + 1.0))
        votes[:, -1] = 1
        votes[tweets, -1] = _DOUBT
        return np.log(votes)

    def files(self) -> Files:
        return {"emotions.json": json.dumps(self.emotions).encode()}


def load(files: Files) -> Symbols:
    return Symbols(json.loads(files["emotions.json"]))


def list_symbols(batch: pa.RecordBatch) -> Columns:
    """List, once each, the symbols in a text that show an emotion."""
    found = TOKENISER.split(batch["text"])
    shown = pl.Series(map(emotion_of, found.words), dtype=pl.String)
    tokens = found.without(shown.is_null())
    # `:)))` is `:)`, and a skin tone makes no other emoji.
    plain = tokens.words.str.replace_all(STYLING, "")
    plain = plain.str.replace(r"(\)){2,}$|(\(){2,}$|(D){2,}$|(3){2,}$", "${1}${2}${3}${4}")
    return {"symbols": tokens.renamed(plain).to_lists().list.unique()}
