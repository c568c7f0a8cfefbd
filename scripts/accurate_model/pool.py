"""The English tweets that the teacher labels for its students."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pyarrow as pa
import torch

from corpora import Corpora
from corpora.negations import negated_pairs
from corpora.shape import SEED
from moodmap_udfs.scorers.multitask import Multitask

_BY_SOURCE = {
    "keyword-2019": 60_000,
    "sentiment140": 40_000,
    "keyword-emoji": 18_000,
    "tweeteval-emoji": 16_000,
    "av-2016": 10_000,
    "crisislex": 16_000,
    "india-2019": 6_000,
    "stocknet": 3_000,
}
_BY_CORPUS = {
    "semeval": 42_000,
    "goemotions": 28_000,
    "crowdflower": 12_000,
    "hashtagged": 16_000,
    "query_tagged": 30_000,
    "targeted": 16_000,
}


def choose_pool(corpora: Corpora) -> pl.DataFrame:
    """They are shuffled, so that any first part is a fair sample."""
    unlabelled = corpora.train("unlabelled")
    parts = [
        *(corpora.train(name).head(most) for name, most in _BY_CORPUS.items()),
        *(unlabelled.filter(source=name).head(most) for name, most in _BY_SOURCE.items()),
        negated_pairs(unlabelled.filter(source="sentiment140").tail(55_000)),
    ]
    tweets = pl.concat(parts).unique("text", keep="first", maintain_order=True)
    return tweets[np.random.default_rng(SEED).permutation(len(tweets))]


def with_teacher_logits(teacher: Multitask, corpora: Corpora, tweets: pl.DataFrame) -> pl.DataFrame:
    """Add `teacher_scores`, and for each word `teacher_tags` and `teacher_towards`."""

    def label(some: pl.DataFrame) -> pl.DataFrame:
        seen = corpora.read(some)
        found, offsets = teacher.encode(seen), seen.whole_words.norms.offsets
        by_word = {
            f"teacher_{name}": pl.Series(
                pa.ListArray.from_arrays(offsets, pl.Series(logits).to_arrow())
            )
            for name, logits in (("tags", found.tags), ("towards", found.towards))
        }
        return some.with_columns(teacher_scores=found.scores, **by_word)

    cores = torch.get_num_threads()
    with ThreadPoolExecutor(cores) as threads:
        return pl.concat(threads.map(label, tweets.iter_slices(-(-len(tweets) // cores))))
