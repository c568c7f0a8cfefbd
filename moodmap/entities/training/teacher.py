"""The teacher: a transformer, tuned on tagged tweets, that then tags many more."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
import transformers

from moodmap.entities.training.conll import allowed_tags
from moodmap.neural.encoder_options import EncoderOptions
from moodmap.neural.fine_tuning import fit
from moodmap.neural.hugging_face import export_int8, load_pretrained, pieces_of_words
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.kernels.names import TAG_START
from moodmap_udfs.model import softmax
from moodmap_udfs.runtime.onnx_sessions import session_of
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.vocabulary import LINK
from moodmap_udfs.text.words import HANDLE, LETTERS, NOISE, Words, words_of

_MAX_PIECES = 128
_PIECES_AT_ONCE = 256
# The share of tweets that the teacher sees lower-cased, and in capitals.
_LOWERED, _SHOUTED = 0.2, 0.03
_AS_WRITTEN = 0.5  # a draw that is neither
_NO_PIECE = -1


def tune_teacher(gold: pl.DataFrame, options: EncoderOptions, seed: int, out: Path) -> None:
    """Save the teacher as a Hugging Face folder."""
    torch.manual_seed(seed)
    tokenizer, model = _load(
        options.model,
        id2label=dict(enumerate(TAGS)),
        label2id={tag: number for number, tag in enumerate(TAGS)},
        ignore_mismatched_sizes=True,
    )
    tagged = pl.concat([gold] * options.epochs)  # each copy is cased afresh
    words = words_of(split(tagged["text"].to_arrow()))
    casing = np.random.default_rng(seed).random(len(tagged))
    pieces, first_pieces = _pieces(tokenizer, words, casing)
    allowed = allowed_tags(tagged)
    is_telling = (first_pieces != _NO_PIECE) & ~allowed.all(axis=1)
    # The loss of an average batch is then the mean over its words.
    scale = len(tagged) / is_telling.sum() / options.batch_size

    def loss(logits: torch.Tensor, tweets: np.ndarray) -> torch.Tensor:
        positions = words.norms.positions_in(tweets)
        rows = np.repeat(np.arange(len(tweets)), words.norms.lengths[tweets])
        rows, positions = rows[is_telling[positions]], positions[is_telling[positions]]
        return surprise(logits[rows, first_pieces[positions]], allowed[positions]).sum() * scale

    fit(tokenizer, model, pieces, loss, options=options.model_copy(update={"epochs": 1}), seed=seed)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


def surprise(logits: torch.Tensor, allowed: np.ndarray) -> torch.Tensor:
    """The cross-entropy of each word's having any allowed tag, with a slight lean towards O."""
    weights = allowed * np.where(allowed[:, [OUTSIDE]], 0.7, 1).astype(np.float32)
    weights[:, OUTSIDE] = allowed[:, OUTSIDE]
    return -(logits.log_softmax(1) + torch.tensor(weights).log()).logsumexp(1)


class Teacher:
    def __init__(self, folder: Path) -> None:
        self._tokenizer, model = _load(str(folder))
        graph = export_int8(model, input_names=["input_ids", "attention_mask"], per_token=True)
        self._session = session_of(graph)

    def probabilities(self, words: Words) -> np.ndarray:
        """Return the probability of each tag at each word. A word that is not read is outside."""
        pieces, first_pieces = _pieces(self._tokenizer, words)
        probabilities = np.zeros((len(first_pieces), len(TAGS)), np.float32)
        probabilities[:, OUTSIDE] = 1

        def tag(tweets: np.ndarray) -> None:
            ids = np.array([pieces[tweet] for tweet in tweets])
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
            [logits] = self._session.run(None, feed)
            positions = words.norms.positions_in(tweets)
            rows = np.repeat(np.arange(len(tweets)), words.norms.lengths[tweets])
            is_read = first_pieces[positions] != _NO_PIECE
            read = positions[is_read]
            probabilities[read] = softmax(logits[rows[is_read], first_pieces[read]])

        lengths = np.array([len(tweet) for tweet in pieces])
        batches = [
            batch
            for length in np.unique(lengths)
            for alike in [np.flatnonzero(lengths == length)]
            for batch in np.array_split(alike, 1 + len(alike) * length // _PIECES_AT_ONCE)
            if len(batch)
        ]
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(tag, batches))
        return probabilities


def _load(name: str, **settings: object) -> tuple[Any, Any]:
    return load_pretrained(name, transformers.AutoModelForTokenClassification, **settings)


def _pieces(
    tokenizer: Any, words: Words, casing: np.ndarray | None = None
) -> tuple[list[list[int]], np.ndarray]:
    """Return each tweet's word pieces, and the place in them of each word's first piece."""
    word, kind = pl.col("word"), pl.col("kind")
    positions = np.arange(len(words.kinds))
    is_mute = (words.kinds == HANDLE) | ((words.kinds == NOISE) & ~words.is_norm(positions, "rt"))
    table = pl.DataFrame(
        {
            "word": words.written.words.gather(words.written.ids),
            "norm": words.norms.words.gather(words.norms.ids),
            "kind": words.kinds,
            "casing": _AS_WRITTEN if casing is None else np.repeat(casing, words.norms.lengths),
        }
    )
    # Every piece costs time, and handles, links and emoji would take many.
    shown = table.select(
        pl.when(kind == HANDLE)
        .then(pl.lit("@"))
        .when(pl.col("norm") == LINK)
        .then(pl.lit("http"))
        .when((kind != LETTERS) & pl.col("norm").str.contains("^[^ -~“”‘–—£€]"))
        .then(pl.lit("*"))
        .when((kind != LETTERS) & (pl.col("norm") != "rt"))
        .then(pl.col("norm"))
        .when(pl.col("casing") < _LOWERED)
        .then(word.str.to_lowercase())
        .when(pl.col("casing") > 1 - _SHOUTED)
        .then(word.str.to_uppercase())
        .otherwise(word.str.replace_all("’", "'").str.head(30))
    ).to_series()
    is_repeat = is_mute & (shown == shown.shift(1)).fill_null(False).to_numpy()
    is_repeat &= ~words.is_first[:-1]
    distinct = shown.unique()
    pieces_of = dict(zip(distinct, pieces_of_words(tokenizer, distinct), strict=True))
    [hash_sign] = pieces_of_words(tokenizer, ["#"])

    tweets: list[list[int]] = []
    first_pieces = np.full(len(shown), _NO_PIECE)
    listed, starts_tag = shown.to_list(), (words.tag_places == TAG_START).tolist()
    for start, end in zip(words.norms.offsets[:-1], words.norms.offsets[1:], strict=True):
        pieces = [tokenizer.cls_token_id]
        for position in start + np.flatnonzero(~is_repeat[start:end]):
            of_word = pieces_of[listed[position]]
            if len(pieces) + len(of_word) + 2 > _MAX_PIECES:
                break
            pieces += hash_sign * starts_tag[position]
            first_pieces[position] = len(pieces) if of_word else _NO_PIECE
            pieces += of_word
        tweets.append([*pieces, tokenizer.sep_token_id])
    return tweets, first_pieces
