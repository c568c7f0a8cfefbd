"""Tagged tweets as the student reads them: in batches, and cased afresh each time."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from moodmap.entities.training.conll import allowed_tags
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.entities.tagger import Tagger
from moodmap_udfs.entities.windows import WindowBatch
from moodmap_udfs.kernels.tagger_layers import LOWER, MIXED, TITLE, UNCASED, UPPER
from moodmap_udfs.text.tokens import Tokens, offsets_of, places_in_lists, split
from moodmap_udfs.text.words import Words, words_of

# The share of tweets that are lower-cased, that have only their names so, and that are
# written as a shout or as a headline.
_RECASED = np.cumsum([0.16, 0.08, 0.03, 0.04])


def pack_probabilities(probabilities: np.ndarray, tokens: Tokens) -> pl.Series:
    """Store each tweet's probabilities as bytes."""
    octets = np.round(probabilities * 255).astype(np.uint8)
    return pl.Series([each.tobytes() for each in np.split(octets, tokens.offsets[1:-1])])


def tags_by(tagger: Tagger, words: Words) -> np.ndarray:
    """Give each tag's probability at every word, not only at those that pass the gate."""
    positions, found = tagger.probabilities(words)
    probabilities = np.zeros((len(words.kinds), len(TAGS)), np.float32)
    probabilities[:, OUTSIDE] = 1
    probabilities[positions] = found
    return probabilities


def as_tagged(gold: pl.DataFrame, taught: np.ndarray) -> pl.DataFrame:
    """Where a file leaves a tag open, the teacher's probabilities decide."""
    probabilities = (taught + 4e-4) * allowed_tags(gold)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    norms = words_of(split(gold["text"].to_arrow())).norms
    return gold.select("text", probabilities=pack_probabilities(probabilities, norms))


def unpack_probabilities(packed: pl.Series) -> np.ndarray:
    return np.frombuffer(b"".join(packed), np.uint8).reshape(-1, len(TAGS))


@dataclass(frozen=True)
class Batch:
    window_batch: WindowBatch
    norm_ids: np.ndarray  # of the windows' norms, among those of all tweets
    probabilities: np.ndarray


class TaggedTweets:
    """Tweets with `text`, packed `probabilities`, and the `times` that an epoch shows each."""

    def __init__(self, tweets: pl.DataFrame) -> None:
        words = words_of(split(tweets["text"].to_arrow()))
        self.norms = words.norms
        self.cases, self.tag_places, self.kinds = words.cases, words.tag_places, words.kinds
        self.probabilities, self.times = (
            unpack_probabilities(tweets["probabilities"]),
            tweets["times"].to_numpy(),
        )
        self.is_name = self.probabilities[:, OUTSIDE] < 128

    def epoch(self, size: int, random: np.random.Generator) -> list[np.ndarray]:
        times = (self.times + random.random(len(self.times))).astype(int)
        tweets = random.permutation(np.repeat(np.arange(len(times)), times))
        return np.array_split(tweets, 1 + len(tweets) // size)

    def batch(self, tweets: np.ndarray, random: np.random.Generator) -> Batch:
        positions, lengths = self.norms.positions_in(tweets), self.norms.lengths[tweets]
        norm_ids, ids = np.unique(self.norms.ids[positions], return_inverse=True)
        norms = Tokens(self.norms.vocabulary[norm_ids], ids, offsets_of(lengths))
        casing = np.repeat(np.searchsorted(_RECASED, random.random(len(tweets))), lengths)
        cases, is_later = self.cases[positions], places_in_lists(lengths) > 0
        recased = np.select(
            [
                cases == UNCASED,
                (casing == 0) | ((casing == 1) & self.is_name[positions] & is_later),
                (casing == 2) & np.isin(cases, [LOWER, TITLE, MIXED]),
                (casing == 3) & (cases == LOWER),
            ],
            [UNCASED, LOWER, UPPER, TITLE],
            cases.astype(int),
        )
        window_batch = WindowBatch.of_parts(
            norms, recased, self.tag_places[positions], self.kinds[positions]
        )
        probabilities = self.probabilities[positions].astype(np.float32)
        return Batch(
            window_batch, norm_ids, probabilities / probabilities.sum(axis=1, keepdims=True)
        )
