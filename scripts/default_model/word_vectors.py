"""What pretrained models know of each common word on its own."""

import numpy as np
import polars as pl
import torch
import transformers

from corpora import Corpora
from moodmap.neural.hugging_face import load_pretrained
from moodmap_udfs.scorers.encoder import readable_texts
from moodmap_udfs.text.masks import Masks

_SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_WORDS = 50_000
_DIMENSIONS = 192


def common_words(corpora: Corpora, masks: Masks) -> pl.DataFrame:
    """Return the commonest words and emoji that are not masked, as one-word tweets."""
    names = ("unlabelled", "query_tagged", "semeval", "hashtagged", "goemotions")
    uses = corpora.read(pl.concat(map(corpora.train, names))).masked_norms(masks).uses()
    is_word = (pl.col("uses") > 0) & (pl.col("word") == pl.col("word").str.to_lowercase())
    return uses.filter(is_word).head(_WORDS).select(text="word")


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
    """Join each word's `meaning` with how far the teacher takes it to differ from most words."""
    meaning, logits = words["meaning"].to_numpy(), words["teacher_scores"].to_numpy()
    feeling = logits - np.median(logits, axis=0)
    return np.hstack([meaning * 4, feeling / 2, np.abs(feeling) / 2]).astype(np.float32)
