"""From the probabilities of tags to spans of words that are well-formed names."""

from dataclasses import dataclass

import numpy as np

from moodmap_udfs.entities.bio_labels import BEGINS, GOES_ON, OUTSIDE, TYPES
from moodmap_udfs.kernels.scanner import GLUE
from moodmap_udfs.kernels.tagger_layers import INITIAL, UPPER
from moodmap_udfs.text.words import HANDLE, JOINER, LETTERS, Words

SPAN_TYPES = (*TYPES, "MENTION")
MENTION = len(TYPES)

# On its own, one of these is a name only as an acronym: US, IT, WHO.
_SMALL_WORDS = """
    a am an and are as at be but by do for he her hi him his i if in is it me my no not of oh ok on
    or our she so the them they this to up us we who you ji shri smt
""".split()
_TITLES = "capt col dame dr gov lt mr mrs ms mx prof rep rev sen sgt sir".split()


@dataclass(frozen=True)
class Spans:
    """Runs of words that do not overlap, in order. `types` index SPAN_TYPES."""

    starts: np.ndarray
    ends: np.ndarray
    types: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen], self.types[chosen])

    def __add__(self, other: "Spans") -> "Spans":
        starts = np.append(self.starts, other.starts)
        both = Spans(starts, np.append(self.ends, other.ends), np.append(self.types, other.types))
        return both[np.argsort(starts, kind="stable")]

    def overlaid(self, listed: "Spans") -> "Spans":
        """Add spans, which may overlap, in the place of those that they meet but are not within."""
        listed = listed[listed.starts >= np.maximum.accumulate(np.append(0, listed.ends))[:-1]]
        reach = np.append(0, self.ends)[np.searchsorted(self.starts, listed.starts, "right")]
        return self.replaced_by(listed[listed.ends > reach])

    def replaced_by(self, listed: "Spans") -> "Spans":
        """Add spans in the place of all that they meet."""
        reach = np.append(0, listed.ends)[np.searchsorted(listed.starts, self.ends)]
        return self[self.starts >= reach] + listed


def decode(
    words: Words, positions: np.ndarray, probabilities: np.ndarray, least: float = 0
) -> Spans:
    """Read spans off the tags' probabilities at some positions; every other word is outside.

    A span takes the type that its words favour together, at a mean probability of `least` or more.
    """
    is_inside = (probabilities[:, OUTSIDE] < 0.5) & (words.kinds[positions] <= JOINER)
    positions, probabilities = positions[is_inside], probabilities[is_inside]
    begins, goes_on = probabilities[:, BEGINS], probabilities[:, GOES_ON]
    is_next = np.diff(positions, prepend=-2) == 1
    is_rest = is_next & words.can_go_on[positions] & ((goes_on - begins).sum(axis=1) > 0)
    firsts = np.flatnonzero(~is_rest)
    by_type = np.add.reduceat(begins + goes_on, firsts)
    is_sure = by_type.max(axis=1) >= least * np.diff(firsts, append=len(positions))

    # Punctuation and a possessive's "s" are trimmed from both ends.
    is_possessive = words.is_norm(positions, "s") & words.follows(positions, "'")
    is_solid = (words.kinds[positions] == LETTERS) & ~is_possessive
    starts = np.minimum.reduceat(np.where(is_solid, positions, len(words.kinds)), firsts)
    ends = np.maximum.reduceat(np.where(is_solid, positions + 1, 0), firsts)
    spans = Spans(starts, ends, by_type.argmax(axis=1))[is_sure & (starts < ends)]
    spans = _without_titles(words, spans)
    return _with_last_dot(words, spans[~_is_small_word(words, spans)])


def mentions(words: Words) -> Spans:
    """Every @handle, but for the one that a retweet credits."""
    handles = np.flatnonzero(words.kinds == HANDLE)
    handles = handles[~is_credit(words, handles)]
    return Spans(handles, handles + 1, np.full(len(handles), MENTION))


def is_credit(words: Words, handles: np.ndarray) -> np.ndarray:
    after_colon = words.follows(handles, ":") & words.follows(np.maximum(handles - 1, 0), "rt")
    return words.follows(handles, "rt") | after_colon


def _is_small_word(words: Words, spans: Spans) -> np.ndarray:
    is_small = (spans.ends - spans.starts == 1) & words.is_norm(
        spans.starts, *_SMALL_WORDS, *_TITLES
    )
    small = spans.starts[is_small]
    is_acronym = (words.cases[small] == UPPER) & ~words.is_shouted(small)
    is_country = words.is_norm(small, "us") & words.follows(small, "the")
    is_small[is_small] = ~(is_acronym | is_country)
    return is_small


def _without_titles(words: Words, spans: Spans) -> Spans:
    """`Prof. Helen Okafor` is `Helen Okafor`, but `Dr Who` keeps the title that makes it a name."""
    is_titled = (spans.types == TYPES.index("PER")) & words.is_norm(spans.starts, *_TITLES)
    following = np.minimum(spans.starts + 1, len(words.kinds) - 1)
    starts = following + (words.kinds[following] == JOINER)
    return Spans(
        np.where(is_titled & (spans.ends - starts > 1), starts, spans.starts),
        spans.ends,
        spans.types,
    )


def _with_last_dot(words: Words, spans: Spans) -> Spans:
    """`U.S.` ends in its dot."""
    last, following = spans.ends - 1, np.minimum(spans.ends, len(words.kinds) - 1)
    is_dotted = (last > spans.starts) & (words.cases[last] == INITIAL) & words.follows(last, ".")
    has_dot = words.is_norm(following, ".") & (words.gaps[following] == GLUE)
    return Spans(spans.starts, spans.ends + (is_dotted & has_dot), spans.types)
