"""What is worked out once for each distinct word: its shape, its norm and its parts."""

import numpy as np

from moodmap_udfs.kernels import characters as kinds
from moodmap_udfs.kernels.addresses import pack_words
from moodmap_udfs.kernels.characters import (
    character_at,
    is_among,
    is_digit,
    is_lower,
    is_upper,
)
from moodmap_udfs.kernels.compiler import Flags, Ints, Longs, Octets, kernel, step

MENTION = "USERID"  # the norm of every handle
NEGATED = "¬"  # the mark of a word that a negator reaches

# The bits of a word's shape.
(
    STARTS_UPPER,
    HAS_LOWER,
    GOES_ON_UPPER,
    STARTS_WORD,  # with a letter or a digit
    STARTS_HASH,
    MARKED_WORD,  # as a hashtag or a negated word is
    NOT_LATIN,  # it has a letter past Latin's blocks
    PUNCTUATION,  # it has nothing else
) = (1 << bit for bit in range(8))

_MENTION = np.frombuffer(MENTION.encode(), np.uint8)
_NEGATED = ord(NEGATED)
_REPEATED, _TO_AND_FOR = tuple(b"!?."), tuple(b"24")
_PREFIXES = pack_words("Mc De Le i e")  # of McDonalds and iPhone


@kernel
def find_shapes(octets: Octets, bounds: Longs, classes: Ints) -> Ints:
    shapes = np.empty(len(bounds) - 1, np.int32)
    for word in range(len(shapes)):
        at, end = bounds[word], bounds[word + 1]
        start, at = character_at(octets, at) if at < end else (0, end)
        first, second = classes[start], classes[character_at(octets, at)[0]] if at < end else 0
        rest = 0
        while at < end:
            char, at = character_at(octets, at)
            rest |= classes[np.uint32(char)]
        is_marked = (first & kinds.HASH_SIGN > 0) | (start == _NEGATED)
        shapes[word] = (
            STARTS_UPPER * (first & kinds.UPPER > 0)
            | HAS_LOWER * ((first | rest) & kinds.LOWER > 0)
            | GOES_ON_UPPER * (rest & kinds.UPPER > 0)
            | STARTS_WORD * (first & kinds.WORD > 0)
            | STARTS_HASH * (first & kinds.HASH_SIGN > 0)
            | MARKED_WORD * (is_marked & (second & kinds.WORD > 0))
            | NOT_LATIN * ((first | rest) & kinds.NOT_LATIN > 0)
            | PUNCTUATION * ((first | rest) & kinds.NOT_PUNCTUATION == 0)
        )
    return shapes


@kernel
def lower_words(octets: Octets, bounds: Longs) -> tuple[Octets, Longs, Ints]:
    """Write words in lower case, and handles as MENTION. List those that need more than that."""
    count = len(bounds) - 1
    lowered = np.empty(len(octets) + len(_MENTION) * count, np.uint8)
    ends, unusual = np.empty(count + 1, np.int64), np.empty(count, np.int32)
    size = listed = ends[0] = 0
    for word in range(count):
        start, end = bounds[word], bounds[word + 1]
        if end - start > 1 and octets[start] == ord("@"):
            size = copy_octets(_MENTION, 0, len(_MENTION), lowered, size)
        else:
            is_unusual = end - start > 1 and is_among(octets[start], _REPEATED)
            for at in range(np.uint64(start), np.uint64(end)):
                lowered[np.uint64(size)] = octets[at] | 32 * is_upper(octets[at])
                is_unusual |= (octets[at] >= 128) | (octets[at] == ord("/"))
                size += 1
            unusual[listed] = word
            listed += is_unusual
        ends[word + 1] = size
    return lowered[:size], ends, unusual[:listed]


@kernel
def cut_strings(octets: Octets, starts: Longs, ends: Longs) -> tuple[Octets, Longs]:
    """Lay some runs of the octets end to end."""
    bounds = np.empty(len(starts) + 1, np.int64)
    bounds[0] = 0
    for run in range(len(starts)):
        bounds[run + 1] = bounds[run] + ends[run] - starts[run]
    cut = np.empty(bounds[-1], np.uint8)
    for run in range(len(starts)):
        copy_octets(octets, starts[run], ends[run], cut, bounds[run])
    return cut, bounds


@step
def copy_octets(source: Octets, start: int, end: int, target: Octets, at: int) -> int:
    """Give where the copy ends."""
    for place in range(np.uint64(end - start)):
        target[np.uint64(at) + place] = source[np.uint64(start) + place]
    return at + end - start


@kernel
def find_tags(octets: Octets, bounds: Longs, classes: Ints) -> Flags:
    is_tag = np.empty(len(bounds) - 1, np.bool_)
    for word in range(len(is_tag)):
        at, end = bounds[word], bounds[word + 1]
        first, at = character_at(octets, at) if at < end else (0, end)
        is_marked = classes[first] & kinds.HASH_SIGN > 0 and at < end
        is_tag[word] = is_marked and classes[character_at(octets, at)[0]] & kinds.WORD > 0
    return is_tag


@kernel
def find_parts(octets: Octets, bounds: Longs, is_tag: Flags) -> tuple[Ints, Longs, Longs]:
    """Open hashtags and possessives. Give each word's offsets among the parts, and their bytes."""
    most = len(octets) + len(is_tag)
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    offsets = np.empty(len(bounds), np.int32)
    count = offsets[0] = 0
    for word in range(len(is_tag)):
        start, end = bounds[word], bounds[word + 1]
        starts[count], mark = start, _possessive_start(octets, start, end)
        if is_tag[word]:
            starts[count] = character_at(octets, start)[1]
            for at in range(starts[count] + 1, end):
                if _is_seam(octets, starts[count], at, end):
                    ends[count] = starts[count + 1] = at
                    count += 1
        elif mark > start:
            ends[count] = starts[count + 1] = mark
            ends[count + 1] = starts[count + 2] = end - 1
            count += 2
        ends[count] = end
        offsets[word + 1] = count = count + 1
    return offsets, starts[:count], ends[:count]


@step
def _is_seam(tag: Octets, start: int, at: int, end: int) -> bool:
    """Whether a word begins `at`, as in Pray|For, NYC|Marathon, Sochi|2014 and Pray4|Paris."""
    before, earlier = tag[at - 1], tag[at - 2] if at - 2 >= start else 0
    lowers = digits = 0
    while lowers < 2 and at + 1 + lowers < end and is_lower(tag[at + 1 + lowers]):
        lowers += 1
    while digits < 4 and at + digits < end and is_digit(tag[at + digits]):
        digits += 1
    is_seam = digits == 4 and is_lower(before | 32)
    if is_upper(tag[at]):
        is_seam = (
            is_lower(before)
            or (is_upper(earlier) and is_upper(before) and lowers == 2)
            or (is_lower(earlier) and is_among(before, _TO_AND_FOR) and lowers > 0)
        )
    if is_seam and at - start <= 2:
        for prefix in range(len(_PREFIXES)):
            is_seam &= np.int64(earlier) << 8 | before != _PREFIXES[prefix]
    return is_seam


@step
def _possessive_start(octets: Octets, start: int, end: int) -> int:
    if end - start > 2 and octets[end - 1] | 32 == ord("s"):
        if octets[end - 2] == ord("'"):
            return end - 2
        if end - start > 4 and character_at(octets, end - 4)[0] == ord("’"):
            return end - 4
    return start
