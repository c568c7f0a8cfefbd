"""The fast model's head for `towards`: what a tweet's author feels about a name in it.

It reads from each end of the tweet up to the name. Each word scales the state so far and adds to
it, so "but" can make it forget, and "than" can turn it round. The name itself is never read.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moodmap_udfs.features.blocks import weight_rows
from moodmap_udfs.hashing import HashIndex
from moodmap_udfs.kernels.sequences import STATE, read_up_to
from moodmap_udfs.runtime.model_files import Files, pack_arrays, unpack_arrays
from moodmap_udfs.text.model_input import MaskedTokens
from moodmap_udfs.text.tokens import offsets_of, ranges, sum_runs
from moodmap_udfs.text.words import HANDLE, Words

STEPS = 127  # of a stored number between 0 and 1
_TARGETS_AT_ONCE = 512


@dataclass(frozen=True)
class Targets:
    """Runs of one word or more, by their positions in a batch's `Words`."""

    tweets: np.ndarray
    firsts: np.ndarray
    ends: np.ndarray

    def gaps_in(self, tokens: MaskedTokens) -> tuple[np.ndarray, np.ndarray]:
        """Give the position at which each target begins among some tokens, and that after it."""
        befores = np.maximum(tokens.reached[self.firsts] - 1, tokens.offsets[self.tweets])
        return befores, tokens.reached[self.ends - 1]

    def mean_of(self, by_word: np.ndarray) -> np.ndarray:
        sizes = self.ends - self.firsts
        return sum_runs(by_word, ranges(self.firsts, sizes), offsets_of(sizes)) / sizes[:, None]

    def is_handle(self, words: Words) -> np.ndarray:
        return words.kinds[self.firsts] == HANDLE


@dataclass(frozen=True)
class TowardsHead:
    """`arrays` holds the `hashes` of the known words, two tables, and two layers.

    `forwards` and `backwards` have a row for any unknown word, and then one for each known one.
    """

    arrays: Mapping[str, np.ndarray]

    def logits(
        self, tokens: MaskedTokens, words: Words, scores: np.ndarray, targets: Targets
    ) -> np.ndarray:
        """`scores` are the logits of the tweets' emotions."""
        (befores, afters), tweets = targets.gaps_in(tokens), targets.tweets
        # A table starts with a row of zeros, and an unknown word is found at -1.
        read = self._known.find(tokens.vocabulary.hashes) + 2, tokens.ids
        forwards, backwards = self._tables
        left = read_up_to(forwards, *read, tokens.offsets[tweets], befores, 1)
        lasts = tokens.offsets[tweets + 1] - 1
        right = read_up_to(backwards, *read, lasts[::-1], afters[::-1] - 1, -1)[::-1]
        inputs = left, right, scores[tweets], targets.is_handle(words)[:, None]
        # A few at a time, so that the hidden layer never leaves the processor's cache.
        parts = (np.array_split(each, 1 + len(tweets) // _TARGETS_AT_ONCE) for each in inputs)
        return np.concatenate([self._judge(np.hstack(part)) for part in zip(*parts, strict=True)])

    def _judge(self, inputs: np.ndarray) -> np.ndarray:
        hidden = inputs @ self.arrays["hidden_weights"]
        hidden += self.arrays["hidden_bias"]
        logits = np.maximum(hidden, 0, out=hidden) @ self.arrays["output_weights"]
        return logits + self.arrays["output_bias"]

    def files(self) -> Files:
        return {"weights.npz": pack_arrays(self.arrays)}

    @staticmethod
    def from_files(files: Files) -> "TowardsHead":
        arrays = unpack_arrays(files["weights.npz"])
        size = 1 + len(arrays["hashes"]), 2 * STATE
        if not arrays["forwards"].shape == arrays["backwards"].shape == size:
            raise ValueError(f"its tables for `towards` do not have the size {size}")
        return TowardsHead(arrays)

    @cached_property
    def _known(self) -> HashIndex:
        return HashIndex.of(self.arrays["hashes"])

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        return [weight_rows(self.arrays[name], 1 / STEPS) for name in ("forwards", "backwards")]
