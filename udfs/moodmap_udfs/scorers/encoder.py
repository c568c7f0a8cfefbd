"""Scoring with a fine-tuned transformer encoder on ONNX Runtime."""

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from moodmap_udfs.kernels.distinct_words import MENTION
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.runtime.onnx_sessions import session_of
from moodmap_udfs.text.emojis import STYLING, emoji_names
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.vocabulary import LINK

MAX_PIECES = 128


def readable_texts(model_input: ModelInput) -> list[str]:
    """Rebuild tweets from their tokens, in the way that an encoder trained on prose reads best."""
    written = model_input.as_written
    word, norm = pl.col("word"), pl.col("norm")
    readable = (
        pl.when(norm == MENTION)
        .then(pl.lit("@user"))
        .when(norm == LINK)
        .then(pl.lit("http"))
        .when(word.str.starts_with("#"))
        .then(word.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2"))
        .otherwise(word.str.replace_all(STYLING, "").str.replace_all("’", "'"))
    )
    names = {emoji: f"({name})" for emoji, name in emoji_names().items()}
    norms, ids = written.vocabulary.norms
    words = pl.DataFrame({"word": written.words, "norm": norms[ids].words})
    tokens = written.renamed(words.select(readable.replace(names)).to_series())
    joined = tokens.to_lists().list.join(" ").str.replace_all("(@user )+", "@user ")
    return joined.str.replace_all(r" ([.,!?…]+|[:;](?: |$))", "$1").to_list()


class Encoder:
    """A sequence classifier in `model.onnx`, with its `tokenizer.json`."""

    kind = "encoder"

    def __init__(self, files: Files) -> None:
        self._files = {name: files[name] for name in ("model.onnx", "tokenizer.json")}
        self._session = session_of(files["model.onnx"])
        self._tokenizer = Tokenizer.from_buffer(files["tokenizer.json"])
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_PIECES)

    def files(self) -> Files:
        return self._files

    def scores(self, model_input: ModelInput, *, batch_size: int = 1) -> np.ndarray:
        """Batches are faster, but int8 scaling then lets neighbours sway a tweet's score."""
        texts = readable_texts(model_input)
        pieces = [self._tokenizer.encode(text).ids for text in texts]
        scores = np.zeros((len(texts), self._session.get_outputs()[0].shape[1]), np.float32)
        lengths = np.array([len(text) for text in pieces])
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for start in range(0, len(alike), batch_size):
                rows = alike[start : start + batch_size]
                ids = np.array([pieces[row] for row in rows])
                feed = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
                scores[rows] = self._session.run(None, feed)[0]
        return scores


def load(files: Files) -> Encoder:
    return Encoder(files)
