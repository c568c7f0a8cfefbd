"""What pretrained models know of each common word on its own."""

import numpy as np
import polars as pl
import torch
import transformers

from corpora import Corpora
from moodmap.neural.hugging_face import load_pretrained
from moodmap_udfs.scorers.encoder import readable_texts

_SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_WORDS = 60_000
_DIMENSIONS = 192


def common_words(corpora: Corpora) -> pl.DataFrame:
    """Return the commonest words, hashtags and emoji as one-word tweets."""
    tweets = pl.concat(
        [
            corpora.train("unlabelled"),
            corpora.train("query_tagged"),
            corpora.train("semeval"),
            corpora.train("hashtagged"),
        ]
    )
    return corpora.read(tweets).norms.uses().head(_WORDS).select(text="word")


def with_meanings(corpora: Corpora, words: pl.DataFrame) -> pl.DataFrame:
    """Add `meaning`: MiniLM's vector of each word, on its main axes."""
    tokenizer, model = load_pretrained(_SENTENCE_MODEL, transformers.AutoModel)
    texts = np.array([text.strip("#()") for text in readable_texts(corpora.read(words))], object)
    order = np.argsort([len(pieces) for pieces in tokenizer(texts.tolist())["input_ids"]])
    vectors = torch.zeros(len(texts), model.config.hidden_size)
    with torch.no_grad():
        for rows in np.array_split(order, len(order) // 256):
            padded = tokenizer(texts[rows].tolist(), padding=True, return_tensors="pt")
            vectors[rows] = (
                model(**padded).last_hidden_state * padded["attention_mask"][..., None]
            ).sum(1)
    unit = torch.nn.functional.normalize(vectors)
    centred = unit - unit.mean(0)
    axes = torch.linalg.svd(centred, full_matrices=False).Vh[:_DIMENSIONS]
    return words.with_columns(meaning=(centred @ axes.T).numpy())


def word_vectors(words: pl.DataFrame) -> np.ndarray:
    """Join each word's `meaning` with how far the `teacher` takes it to differ from most words."""
    meaning, logits = words["meaning"].to_numpy(), words["teacher"].to_numpy()
    feeling = logits - np.median(logits, axis=0)
    return np.hstack([meaning * 4, feeling / 2, np.abs(feeling) / 2]).astype(np.float32)
