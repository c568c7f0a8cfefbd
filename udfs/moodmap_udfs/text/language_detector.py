"""Tell a tweet's language from its words, by naive Bayes."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

import numpy as np

from moodmap_udfs import lang
from moodmap_udfs.hashing import HashIndex, hash_character_grams, slots_of
from moodmap_udfs.kernels.distinct_words import HAS_LOWER, NOT_LATIN, STARTS_UPPER
from moodmap_udfs.text.tokens import Tokens, sum_runs
from moodmap_udfs.text.vocabulary import Vocabulary

FILE = "detector.npz"
GRAM_SLOTS = 1 << 15
OTHER_SCRIPT = "und"  # the language of letters that no other has
STEP = np.float32(0.5)  # what one unit of the stored log-likelihoods stands for
ENGLISH, UNTOLD = 0, -1  # among the numbers of the languages

# In log odds, how far a text must speak against the language that is expected.
_HEAD_START = 3.5
_CAPITALISED_WEIGHT, _SHOUTED_WEIGHT = 0.4, 0.7  # such words are often names
_MOST_FROM_SPELLING = 4.0  # of one unknown word, which may be slang or a slip
_VOTE_OF_UNKNOWN, _VOTES_TO_BE_SURE = -0.5, 1.5
_FEWEST_WORDS = 3  # for a text that says nothing against the expected language to be in it


@dataclass(frozen=True)
class LanguageDetector:
    """`arrays` has the `languages` and their `priors`, and these tables:

    - `by_word` and `by_gram`: log-likelihoods, a column a language. `keys` lists the words.
    - `voters` and `votes`: common words, and how far each speaks for English
    """

    arrays: Mapping[str, np.ndarray]

    @cached_property
    def languages(self) -> list[str]:
        return self.arrays["languages"].tolist()

    def detect(self, written: Tokens, is_latin: np.ndarray, expected: Sequence[str]) -> np.ndarray:
        """Give each tweet's place among the `languages`, or UNTOLD.

        The first `expected` language has a head start, and the others half of it.
        """
        found = np.full(len(written), ENGLISH)
        rows = np.flatnonzero(~(is_latin & self._is_plainly_english(written)))
        if len(rows):
            found[rows] = self._weigh(written.only(rows), is_latin[rows], expected)
        return found

    def _is_plainly_english(self, written: Tokens) -> np.ndarray:
        """Most tweets are, and a vote of their words spares them the weighing."""
        norms, ids = written.vocabulary.norms
        votes = self._votes.take(self._voters.find(norms.hashes)).take(ids)
        is_lower = written.vocabulary.shapes & (STARTS_UPPER | HAS_LOWER) == HAS_LOWER
        # An unknown word with a capital is likely a name, and a hashtag says nothing.
        votes[(votes == _VOTE_OF_UNKNOWN) & (~is_lower | written.vocabulary.is_tag)] = 0
        return written.sums(votes[:, None])[:, 0] >= _VOTES_TO_BE_SURE

    def _weigh(self, written: Tokens, is_latin: np.ndarray, expected: Sequence[str]) -> np.ndarray:
        words, (norms, ids) = written.vocabulary, written.vocabulary.norms
        case_weights = np.where(words.has_shape(HAS_LOWER), _CAPITALISED_WEIGHT, _SHOUTED_WEIGHT)
        is_word = are_words(norms)[ids]
        weights = is_word * np.where(words.has_shape(STARTS_UPPER), case_weights, 1)
        evidence = written.sums(self._evidence(norms)[ids] * weights[:, None].astype(np.float32))
        evidence[is_latin[:, None] != self._is_in_latin] = -np.inf

        odds = evidence + self._tables["priors"]
        codes = np.array(lang.primary_codes(self.languages))
        for place, code in enumerate(lang.primary_codes(expected)):
            odds[:, codes == code] += _HEAD_START / (1 + (place > 0))
        best = odds.argmax(axis=1)
        second, first = np.sort(evidence, axis=1)[:, -2:].T
        is_clear = (evidence.argmax(axis=1) == best) & (first - second >= 1)
        is_long = written.sums(is_word[:, None])[:, 0] >= _FEWEST_WORDS
        return np.where(is_clear | is_long, best, UNTOLD)

    def _evidence(self, norms: Vocabulary) -> np.ndarray:
        """A word that is not listed is judged by its runs of three bytes."""
        keys, sought = self._tables["keys"], keys_of(norms)
        places = np.searchsorted(keys, sought).clip(max=len(keys) - 1)
        evidence = STEP * self._tables["by_word"][places]
        unknown = np.flatnonzero(keys[places] != sought)
        slots, offsets = grams_of(norms[unknown])
        spelt = sum_runs(self._by_gram, slots, offsets)
        # A word's runs overlap, so they say less than their sum.
        spelt /= np.sqrt(np.diff(offsets).clip(1), dtype=np.float32)[:, None]
        spelt -= spelt.max(axis=1, keepdims=True)
        is_latin = ~norms[unknown].has_shape(NOT_LATIN)
        evidence[unknown] = np.where(is_latin[:, None], spelt.clip(-_MOST_FROM_SPELLING), spelt)
        return evidence

    @cached_property
    def _is_in_latin(self) -> np.ndarray:
        is_latin = ["Latin" in lang.language_of(tag).scripts for tag in self.languages]
        return is_latin & (np.array(self.languages) != OTHER_SCRIPT)

    @cached_property
    def _voters(self) -> HashIndex:
        return HashIndex.of(self.arrays["voters"])

    @cached_property
    def _votes(self) -> np.ndarray:
        """The last is that of a word that is not found."""
        return np.append(self.arrays["votes"], _VOTE_OF_UNKNOWN).astype(np.float32)

    @cached_property
    def _by_gram(self) -> np.ndarray:
        return STEP * self.arrays["by_gram"]

    @cached_property
    def _tables(self) -> dict[str, np.ndarray]:
        """They are unpacked only when a tweet needs them."""
        return {name: self.arrays[name] for name in ("keys", "by_word", "priors")}


@cache
def bundled_detector() -> LanguageDetector:
    return LanguageDetector(np.load(io.BytesIO((resources.files(lang) / FILE).read_bytes())))


def are_words(norms: Vocabulary) -> np.ndarray:
    """Numbers, hashtags, handles and links are the same in every language."""
    return norms.words.str.contains(r"^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{Lm}\p{M}']*$").to_numpy()


def keys_of(norms: Vocabulary) -> np.ndarray:
    return (norms.hashes >> np.uint64(32)).astype(np.uint32)


def grams_of(norms: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    hashes, offsets = hash_character_grams(norms.to_arrow(), 3)
    return slots_of(hashes) % GRAM_SLOTS, offsets
