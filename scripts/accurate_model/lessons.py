"""Tweets as the network learns from them, and what each of its mistakes costs."""

import numpy as np
import polars as pl
import torch
from torch.nn.functional import cross_entropy

from corpora import Corpora
from corpora.shape import SEED
from emotion_heads.labels import Labels, as_tensor
from moodmap.entities.training.teacher import surprise
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.text.masks import MENTIONED, NAME, UNMASKED, Masks
from moodmap_udfs.text.word_pieces import PieceCutter
from moodmap_udfs.text.words import HANDLE, LETTERS, Words

_WORD_WEIGHT = 0.25  # of a word's tag, beside a tweet's label
_THINNED = 0.08
_ANY_TAG = (1 << len(TAGS)) - 1


class Lessons:
    """`tweets` has the columns of a corpus, a `weight` for them, and any teacher's logits."""

    def __init__(
        self, corpora: Corpora, tweets: pl.DataFrame, cutter: PieceCutter, masks: Masks
    ) -> None:
        seen = corpora.read(tweets)
        words, self.labels = seen.whole_words, Labels(tweets)
        self.tag_bits = _by_word(tweets["allowed"], words, _ANY_TAG)
        self.towards = _by_word(tweets["towards"], words, -1)
        self.taught = TaughtWords(tweets, words) if "teacher_scores" in tweets else None
        varied = self._varied(masks.of(words), words)
        windows = cutter.windows(words, varied, seen.is_in_label_tag | _thinned(tweets, words))
        self.windows = [window for window in windows if window.words]

    def loss(
        self, rows: np.ndarray, scores: torch.Tensor, tags: torch.Tensor, towards: torch.Tensor
    ) -> torch.Tensor:
        """Sum the losses of some windows. A label that is not known costs nothing."""
        windows = [self.windows[row] for row in rows]
        tweets, sizes = [w.tweet for w in windows], torch.tensor([len(w.words) for w in windows])
        words = np.concatenate([window.words for window in windows])
        is_word, owners = (
            torch.arange(tags.shape[1]) < sizes[:, None],
            torch.repeat_interleave(sizes),
        )
        tags, towards = tags[is_word], towards[is_word]

        by_word = self._word_losses(words, owners, tags, towards)
        total = self.labels.loss(tweets, scores)
        total = total + (by_word * self.labels.weights[tweets][owners]).sum()
        return total + (self.taught.loss(words, tags, towards) if self.taught else 0)

    def _word_losses(
        self, words: np.ndarray, owners: torch.Tensor, tags: torch.Tensor, towards: torch.Tensor
    ) -> torch.Tensor:
        """Together, a window's targets weigh as much as its label."""
        allowed = (self.tag_bits[words, None] >> np.arange(len(TAGS)) & 1).astype(bool)
        of_tags = _WORD_WEIGHT * surprise(tags, allowed) * torch.tensor(~allowed.all(1))
        felt = torch.tensor(self.towards[words])
        targets = owners.bincount((felt >= 0).float()).clamp(min=1).float()[owners]
        return of_tags + cross_entropy(towards, felt, ignore_index=-1, reduction="none") / targets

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


class TaughtWords:
    """The teacher's probabilities, which are all zero in a tweet that it has not labelled."""

    def __init__(self, tweets: pl.DataFrame, words: Words) -> None:
        is_taught = tweets["teacher_scores"].is_not_null().to_numpy()
        is_word_taught = np.repeat(is_taught, words.norms.lengths)
        self.tags, towards = (
            _spread(
                as_tensor(tweets[name].drop_nulls().explode().drop_nulls()).softmax(1),
                is_word_taught,
            )
            for name in ("teacher_tags", "teacher_towards")
        )
        is_entity = (self.tags[:, OUTSIDE] < 0.5) & torch.tensor(words.kinds == LETTERS)
        self.towards = towards * (is_entity | torch.tensor(words.kinds == HANDLE))[:, None]

    def loss(self, words: np.ndarray, tags: torch.Tensor, towards: torch.Tensor) -> torch.Tensor:
        of_tags = (self.tags[words] * tags.log_softmax(1)).sum()
        return -_WORD_WEIGHT * (of_tags + (self.towards[words] * towards.log_softmax(1)).sum())


def _thinned(tweets: pl.DataFrame, words: Words) -> np.ndarray:
    """Drop some words of the few tweets that are shown often, lest they be learnt by heart."""
    is_scarce = np.repeat(tweets["source"].str.starts_with("umsab"), words.norms.lengths)
    return is_scarce & (np.random.default_rng(SEED + 1).random(len(is_scarce)) < _THINNED)


def _spread(rows: torch.Tensor, places: np.ndarray) -> torch.Tensor:
    whole = torch.zeros(len(places), rows.shape[1])
    whole[places] = rows
    return whole


def _by_word(lists: pl.Series, words: Words, unknown: int) -> np.ndarray:
    values = np.full(len(words.kinds), unknown, np.int64)
    known = np.repeat(lists.is_not_null().to_numpy(), words.norms.lengths)
    values[known] = lists.drop_nulls().explode().drop_nulls().to_numpy()
    return values
