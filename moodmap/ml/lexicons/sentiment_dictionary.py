"""The sentiment dictionary: each emotion's words and emoji, with their relevancy."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.kernels.distinct_words import MENTION
from moodmap_udfs.model import Model
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import LINK, Vocabulary

SAMPLE = 50_000
_CANDIDATES = 4000
_MIN_USES = 5
_WORDS_AN_EMOTION = 200


def sentiment_dictionary(model: Model, texts: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Rank the common words of `texts` by how far each, alone, makes a label likelier."""
    uses = model.read(model.tokeniser.split(pa.array(texts, pa.string()))).norms.uses()
    common = uses.filter(pl.col("uses") >= _MIN_USES, ~pl.col("word").is_in([MENTION, LINK]))
    words = common["word"].head(_CANDIDATES)
    # One tweet a word, after one tweet with none.
    offsets = np.concatenate([[0], np.arange(len(words) + 1)]).astype(np.int32)
    alone = Tokens(Vocabulary.of(words), np.arange(len(words), dtype=np.int32), offsets)
    probabilities, _ = model.probabilities(model.read(alone))
    relevancy = (probabilities[1:] - probabilities[0]) / np.maximum(1 - probabilities[0], 1e-6)
    return {
        label: pl.DataFrame({"word": words, "relevancy": of_label.astype(float).round(3)})
        .filter(pl.col("relevancy") > 0)
        .sort("relevancy", "word", descending=[True, False])
        .head(_WORDS_AN_EMOTION)
        .to_dicts()
        for label, of_label in zip(model.labels, relevancy.T, strict=True)
    }
