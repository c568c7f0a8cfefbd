"""What is known of some tweets and of their words, and what each of a network's mistakes costs."""

import numpy as np
import polars as pl
import torch
from torch.nn.functional import cross_entropy, pad

from accurate_model.batches import ANY_TAG, by_word, flattened
from corpora import Corpora
from emotion_heads.labels import Labels, as_tensor
from moodmap.entities.training.teacher import surprise
from moodmap.neural.fine_tuning import DEVICE
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.text.words import HANDLE, LETTERS, Words

# The weights of a word's losses, beside that of its tweet's label.
_OF_TAG, _OF_ENTITY, _OF_OTHER_WORD = 0.25, 0.4, 0.05
_SOFTNESS = 1.5


class Lessons:
    """`tweets` has the columns of a corpus, a `weight` for them, and any teachers' logits.

    Each table by word has one more row, for padding, which costs nothing.
    """

    def __init__(self, corpora: Corpora, tweets: pl.DataFrame) -> None:
        words = corpora.read(tweets).whole_words
        lengths, self._labels = words.norms.lengths, Labels(tweets, DEVICE, _SOFTNESS)
        self.tweets = tweets.select(
            "text", "allowed", "towards", words=lengths, first_word=words.norms.offsets[:-1]
        ).with_row_index("row")
        bits = np.append(by_word(tweets["allowed"], lengths, ANY_TAG), ANY_TAG)
        places = torch.arange(len(TAGS), device=DEVICE)
        self._allowed = (torch.tensor(bits, device=DEVICE)[:, None] >> places & 1).bool()
        felt = np.append(by_word(tweets["towards"], lengths, -1), -1)
        self._felt = torch.tensor(felt, device=DEVICE)
        self._taught = _taught_words(tweets, words) if "teacher_tags" in tweets else None

    def loss(
        self, tweets: torch.Tensor, words: torch.Tensor, *outputs: torch.Tensor
    ) -> torch.Tensor:
        """Sum the losses of a batch. Together, a window's targets weigh as much as its label."""
        scores, tags, towards = (each.float() for each in outputs)
        allowed, felt = self._allowed[words], self._felt[words]
        of_tags = _OF_TAG * surprise(tags, allowed) * ~allowed.all(2)
        of_targets = cross_entropy(towards.transpose(1, 2), felt, ignore_index=-1, reduction="none")
        of_words = of_tags.sum(1) + of_targets.sum(1) / (felt >= 0).sum(1).clamp(min=1)
        total = self._labels.loss(tweets, scores) + of_words @ self._labels.weights[tweets]
        if self._taught is None:
            return total
        logs = torch.cat([(each / _SOFTNESS).log_softmax(2) for each in (tags, towards)], 2)
        return total - _SOFTNESS * (self._taught[words] * logs).sum()


def _taught_words(tweets: pl.DataFrame, words: Words) -> torch.Tensor:
    """Give the teachers' probabilities of the tags and then of `towards`, each with its weight."""
    tags, towards = (
        (as_tensor(flattened(tweets[name])).to(DEVICE) / _SOFTNESS).softmax(1)
        for name in ("teacher_tags", "teacher_towards")
    )
    kinds = torch.tensor(words.kinds, device=DEVICE)
    is_entity = ((tags[:, OUTSIDE] < 0.5) & (kinds == LETTERS)) | (kinds == HANDLE)
    weights = torch.where(is_entity, _OF_ENTITY, _OF_OTHER_WORD * (kinds == LETTERS))
    return pad(torch.cat([_OF_TAG * tags, weights[:, None] * towards], 1), (0, 0, 0, 1))
