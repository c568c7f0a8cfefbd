"""What a model is allowed to see of a batch of tweets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from moodmap_udfs.kernels.names import mask_words
from moodmap_udfs.text.label_tags import is_label_tag
from moodmap_udfs.text.masks import Masks
from moodmap_udfs.text.tokens import Tokens, normalise, offsets_of, ranges
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import Words, words_of

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class MaskedTokens(Tokens):
    reached: np.ndarray  # for each of the `whole_words`, the position that follows its token


@dataclass(frozen=True)
class ModelInput:
    """Tokenised tweets. Scorers use all but the `whole` ones, which have the label hashtags."""

    whole: Tokens
    label_tags: Mapping[str, str]
    _made: dict[int, tuple[object, Any]] = field(default_factory=dict)

    @cached_property
    def whole_norms(self) -> Tokens:
        return normalise(self.whole)

    @cached_property
    def norms(self) -> Tokens:
        return self.whole_norms.without(self._is_label_norm)

    @cached_property
    def as_written(self) -> Tokens:
        return self.whole.without(self._is_label_word)

    @cached_property
    def opened_norms(self) -> Tokens:
        """As `norms`, but `#WorstDayEver` is followed by `worst day ever`."""
        written, is_kept = self.whole.vocabulary, ~self._is_label_word
        parts, part_bounds = written.parts
        (norms, part_ids), counts = parts.norms, np.diff(part_bounds)
        tags = np.flatnonzero(written.is_tag & is_kept & (counts > 1))
        sizes, counts = is_kept.astype(np.int32), counts[tags]
        sizes[tags] += counts
        bounds, ids = offsets_of(sizes), np.repeat(written.norms[1], sizes)
        ids[ranges(bounds[tags] + 1, counts)] = part_ids[ranges(part_bounds[tags], counts)]
        return self.whole.substituted(norms, ids, bounds)

    @cached_property
    def whole_words(self) -> Words:
        return words_of(self.whole)

    @cached_property
    def is_in_label_tag(self) -> np.ndarray:
        """Mark those of the `whole_words` that a model may not see."""
        return self._is_label_part.take(self.whole_words.written.ids)

    def masked_norms(self, masks: Masks) -> MaskedTokens:
        """The norms of the words, with one stand-in for a name or an unknown word."""
        return self.once(masks, lambda: self._masked(masks))

    def once(self, maker: object, make: Callable[[], _Made]) -> _Made:
        """Keep what a model makes of these tweets, for whatever asks for it next."""
        if id(maker) not in self._made:
            self._made[id(maker)] = maker, make()
        return self._made[id(maker)][1]

    def _masked(self, masks: Masks) -> MaskedTokens:
        words = self.whole_words
        norms, ids = words.written.vocabulary.norms
        is_unread = self._is_label_part | norms.is_in("'").take(ids)
        # An identity that is not listed is taken for a name, so both share a stand-in.
        stand_ins = len(norms) + np.array([0, 0, 1])
        masked = mask_words(
            words.written.ids,
            words.written.offsets,
            words.tag_places,
            masks.of(words, masks_unknown=True),
            np.where(is_unread, -1, ids),
            stand_ins,
            len(norms) + 2,
        )
        return MaskedTokens(norms + Vocabulary.of(["NAME", "PRONOUN", "#"]), *masked)

    def for_each_word(self, by_token: np.ndarray) -> np.ndarray:
        """Repeat each token's value for each of the `whole_words` that it is opened into."""
        return np.repeat(by_token, np.diff(self.whole.vocabulary.parts[1])[self.whole.ids], axis=0)

    @cached_property
    def _is_label_norm(self) -> np.ndarray:
        return is_label_tag(self.whole.vocabulary.norms[0], self.label_tags)

    @cached_property
    def _is_label_part(self) -> np.ndarray:
        return np.repeat(self._is_label_word, np.diff(self.whole.vocabulary.parts[1]))

    @cached_property
    def _is_label_word(self) -> np.ndarray:
        return self._is_label_norm.take(self.whole.vocabulary.norms[1])
