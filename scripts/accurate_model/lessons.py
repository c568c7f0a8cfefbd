"""Tweets as the network learns from them, and what each of its mistakes costs."""

import numpy as np
import polars as pl
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, logsigmoid

from corpora import Corpora
from corpora.shape import SEED
from moodmap.entities.training.teacher import surprise
from moodmap_udfs.emotions import FEELINGS, QUADRANTS
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.text.masks import MENTIONED, NAME, UNMASKED, Masks
from moodmap_udfs.text.word_pieces import PieceCutter
from moodmap_udfs.text.words import HANDLE, LETTERS, Words

HEADS = {
    "quadrants": slice(0, len(QUADRANTS)),
    "feelings": slice(len(QUADRANTS), len(QUADRANTS) + len(FEELINGS)),
}
_WORD_WEIGHT = 0.25  # of a word's tag, beside a tweet's label
_ANY_TAG = (1 << len(TAGS)) - 1


class Lessons:
    """`tweets` has the columns of a corpus, a `weight` for them, and any teacher's logits."""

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
        self.taught = Taught(tweets, words) if "teacher_scores" in tweets else None
        varied = self._varied(masks.of(words), words)
        windows = cutter.windows(words, varied, seen.is_in_label_tag)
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
        losses = self._tweet_losses(tweets, scores).index_add(0, owners, by_word)
        total = (losses * self.weights[tweets]).sum()
        return total + (
            self.taught.loss(tweets, scores, words, tags, towards) if self.taught else 0
        )

    def _tweet_losses(self, tweets: list[int], scores: torch.Tensor) -> torch.Tensor:
        neutral = self.neutral[tweets]
        losses = binary_cross_entropy_with_logits(
            scores[:, -1], neutral.nan_to_num(), reduction="none"
        )
        losses = losses * ~neutral.isnan()
        for head, columns in HEADS.items():
            chances = (scores[:, columns] + self.priors[head][tweets]).log_softmax(1)
            losses = losses - (chances + self.allowed[head][tweets].log()).logsumexp(1)
        return losses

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


class Taught:
    """The teacher's probabilities, which are all zero for a tweet that it has not labelled."""

    def __init__(self, tweets: pl.DataFrame, words: Words) -> None:
        is_taught = tweets["teacher_scores"].is_not_null().to_numpy()
        logits = _tensor(tweets["teacher_scores"].drop_nulls())
        by_head = [logits[:, columns].softmax(1) for columns in HEADS.values()]
        neutral = logits[:, -1:].sigmoid()
        self.scores = _spread(torch.cat([*by_head, neutral, 1 - neutral], 1), is_taught)

        is_word_taught = np.repeat(is_taught, words.norms.lengths)
        self.tags, towards = (
            _spread(
                _tensor(tweets[name].drop_nulls().explode().drop_nulls()).softmax(1), is_word_taught
            )
            for name in ("teacher_tags", "teacher_towards")
        )
        is_entity = (self.tags[:, OUTSIDE] < 0.5) & torch.tensor(words.kinds == LETTERS)
        self.towards = towards * (is_entity | torch.tensor(words.kinds == HANDLE))[:, None]

    def loss(
        self,
        tweets: list[int],
        scores: torch.Tensor,
        words: np.ndarray,
        tags: torch.Tensor,
        towards: torch.Tensor,
    ) -> torch.Tensor:
        by_head = [scores[:, columns].log_softmax(1) for columns in HEADS.values()]
        chances = torch.cat([*by_head, logsigmoid(scores[:, -1:]), logsigmoid(-scores[:, -1:])], 1)
        of_words = (self.tags[words] * tags.log_softmax(1)).sum()
        of_words += (self.towards[words] * towards.log_softmax(1)).sum()
        return -(self.scores[tweets] * chances).sum() - _WORD_WEIGHT * of_words


def _spread(rows: torch.Tensor, places: np.ndarray) -> torch.Tensor:
    whole = torch.zeros(len(places), rows.shape[1])
    whole[places] = rows
    return whole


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
