"""Tweets as the network learns from them, and what each of its mistakes costs."""

import numpy as np
import polars as pl
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from corpora import Corpora
from corpora.shape import SEED
from moodmap.entities.training.teacher import surprise
from moodmap_udfs.emotions import FEELINGS, QUADRANTS
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.text.masks import MENTIONED, NAME, UNMASKED, Masks
from moodmap_udfs.text.word_pieces import PieceCutter
from moodmap_udfs.text.words import LETTERS, Words

HEADS = {
    "quadrants": slice(0, len(QUADRANTS)),
    "feelings": slice(len(QUADRANTS), len(QUADRANTS) + len(FEELINGS)),
}
_WORD_WEIGHT = 0.25  # of a word's tag, beside a tweet's label
_ANY_TAG = (1 << len(TAGS)) - 1


class Lessons:
    """`tweets` has the columns of a corpus, and a `weight`."""

    def __init__(
        self, corpora: Corpora, tweets: pl.DataFrame, cutter: PieceCutter, masks: Masks
    ) -> None:
        seen = corpora.read(tweets)
        words, self.weights = seen.whole_words, _tensor(tweets["weight"])
        self.neutral = _tensor(tweets["neutral"])
        self.allowed = {
            head: _flags(tweets[head], at.stop - at.start) for head, at in HEADS.items()
        }
        self.priors = {head: _priors(self.allowed[head], tweets["source"]) for head in HEADS}
        self.tag_bits = _by_word(tweets["allowed"], words, _ANY_TAG)
        self.towards = _by_word(tweets["towards"], words, -1)
        varied = self._varied(masks.of(words), words)
        windows = cutter.windows(words, varied, seen.is_in_label_tag)
        self.windows = [window for window in windows if window.words]

    def loss(
        self, rows: np.ndarray, scores: torch.Tensor, tags: torch.Tensor, towards: torch.Tensor
    ) -> torch.Tensor:
        """Sum the losses of some windows. A label that is not known costs nothing."""
        windows = [self.windows[row] for row in rows]
        tweets, sizes = [w.tweet for w in windows], torch.tensor([len(w.words) for w in windows])
        losses = binary_cross_entropy_with_logits(
            scores[:, -1], self.neutral[tweets].nan_to_num(), reduction="none"
        )
        losses = losses * ~self.neutral[tweets].isnan()
        for head, columns in HEADS.items():
            chances = (scores[:, columns] + self.priors[head][tweets]).log_softmax(1)
            losses = losses - (chances + self.allowed[head][tweets].log()).logsumexp(1)

        words = np.concatenate([window.words for window in windows])
        is_word, owners = (
            torch.arange(tags.shape[1]) < sizes[:, None],
            torch.repeat_interleave(sizes),
        )
        allowed = (self.tag_bits[words, None] >> np.arange(len(TAGS)) & 1).astype(bool)
        by_word = _WORD_WEIGHT * surprise(tags[is_word], allowed) * torch.tensor(~allowed.all(1))
        felt = torch.tensor(self.towards[words])
        targets = torch.zeros(len(rows)).index_add(0, owners, (felt >= 0).float()).clamp(min=1)
        by_word += (
            cross_entropy(towards[is_word], felt, ignore_index=-1, reduction="none")
            / targets[owners]
        )
        return (losses.index_add(0, owners, by_word) * self.weights[tweets]).sum()

    def _varied(self, masks: np.ndarray, words: Words) -> np.ndarray:
        """Mask other words than the lists would, so that the network does not lean on them."""
        random, tweets = np.random.default_rng(SEED), words.norms.lengths
        draws, lone_draws = np.repeat(random.random(len(tweets)), tweets), random.random(len(masks))
        is_tagged, is_target = (self.tag_bits >> OUTSIDE & 1) == 0, self.towards >= 0
        is_letters = words.kinds == LETTERS
        masks[(masks == NAME) & (draws > 0.93)] = UNMASKED
        masks[(masks == UNMASKED) & is_letters & (lone_draws < 0.02)] = NAME
        masks[is_letters & ((is_tagged & (draws < 0.15)) | (is_target & (draws < 0.7)))] = NAME
        masks[is_letters & is_target & (draws < 0.25)] = MENTIONED
        return masks


def _tensor(column: pl.Series) -> torch.Tensor:
    return torch.tensor(column.to_numpy(), dtype=torch.float32)


def _flags(column: pl.Series, width: int) -> torch.Tensor:
    return _tensor(column.fill_null([1.0] * width).list.to_array(width))


def _priors(allowed: torch.Tensor, sources: pl.Series) -> torch.Tensor:
    """Give the log odds of each label in each tweet's source.

    The network then has only to explain how a tweet differs from its source, and gains nothing by
    telling sources apart from their links or letter case.
    """
    owners, counts = (
        torch.tensor(sources.rank("dense").to_numpy().astype(int)),
        allowed.sum(1, keepdim=True),
    )
    known = allowed * (counts < allowed.shape[1]) / counts
    totals = torch.zeros(int(owners.max()) + 1, allowed.shape[1]).index_add(0, owners, known)
    shares = (totals + 1) / (totals + 1).mean(1, keepdim=True)
    return shares.clamp(min=0.02).log()[owners]


def _by_word(lists: pl.Series, words: Words, unknown: int) -> np.ndarray:
    values = np.full(len(words.kinds), unknown, np.int64)
    known = np.repeat(lists.is_not_null().to_numpy(), words.norms.lengths)
    values[known] = lists.drop_nulls().explode().drop_nulls().to_numpy()
    return values
