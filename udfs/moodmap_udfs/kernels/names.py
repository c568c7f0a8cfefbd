"""Loops over the words that names are made of."""

import numpy as np

from moodmap_udfs.kernels.characters import is_alphanumeric, is_upper
from moodmap_udfs.kernels.compiler import Flags, Hashes, Ints, Longs, Octets, Signs, kernel, step
from moodmap_udfs.kernels.distinct_words import copy_octets
from moodmap_udfs.kernels.hashes import ABSENT, BASE, cell_of, mixed
from moodmap_udfs.kernels.scanner import GLUE, LINE_END, SPACE

# A word's place in a hashtag.
OUTSIDE_TAG, TAG_START, TAG_REST = range(3)


@kernel
def open_words(
    ids: Ints, offsets: Ints, gaps: Octets, part_bounds: Ints, is_tag: Flags
) -> tuple[Ints, Ints, Octets, Octets, Flags]:
    """Put each word's parts in its place.

    Give their ids, offsets, gaps and places in a hashtag, and whether each could be in one name
    with the part before it.
    """
    total = 0
    for token in range(len(ids)):
        total += part_bounds[np.uint32(ids[token] + 1)] - part_bounds[np.uint32(ids[token])]
    parts, part_offsets = np.empty(total, np.int32), np.empty(len(offsets), np.int32)
    part_gaps, places = np.empty(total, np.uint8), np.empty(total, np.uint8)
    can_go_on = np.empty(total + 1, np.bool_)  # the last stands for the end of the batch
    count = part_offsets[0] = 0
    for tweet in range(len(offsets) - 1):
        is_first, follows_tag = True, False
        for token in range(offsets[tweet], offsets[tweet + 1]):
            word, gap = ids[token], gaps[token]
            part, end, in_tag = part_bounds[word], part_bounds[word + 1], is_tag[word]
            parts[count], part_gaps[count], places[count] = part, gap, TAG_START * in_tag
            can_go_on[count] = not (is_first | (gap == LINE_END) | (in_tag & follows_tag))
            is_first, follows_tag, count = False, in_tag, count + 1
            while part + 1 < end:
                part += 1
                parts[count], part_gaps[count], places[count] = part, GLUE, TAG_REST * in_tag
                can_go_on[count], count = True, count + 1
        part_offsets[tweet + 1] = count
    can_go_on[total] = False
    return parts, part_offsets, part_gaps, places, can_go_on


@kernel
def place_words(
    ids: Ints,
    starts: Ints,
    ends: Ints,
    part_bounds: Ints,
    part_sizes: Ints,
    is_tag: Flags,
    count: int,
) -> tuple[Ints, Ints]:
    """Give the start and the end of each of the tokens' `count` parts, in characters.

    In a token that was rewritten, as for an escape, every part has those of the whole token.
    """
    part_starts, part_ends = np.empty(count, np.int32), np.empty(count, np.int32)
    placed = 0
    for token in range(len(ids)):
        word, first = np.uint32(ids[token]), placed
        at = starts[token] + is_tag[word]
        for part in range(np.uint32(part_bounds[word]), np.uint32(part_bounds[word + 1])):
            part_starts[placed], part_ends[placed] = at, at + part_sizes[part]
            at, placed = at + part_sizes[part], placed + 1
        if at != ends[token]:
            for inexact in range(first, placed):
                part_starts[inexact], part_ends[inexact] = starts[token], ends[token]
    return part_starts, part_ends


@kernel
def find_later(marks: Ints, offsets: Ints, runs: Ints, limits: Ints) -> Ints:
    """Find in each of some `runs` of rising marks the first that is over its limit, or its end."""
    found = np.empty(len(runs), np.int32)
    for query in range(len(runs)):
        low, high = offsets[runs[query]], offsets[runs[query] + 1]
        while low < high:
            middle = (low + high) >> 1
            is_over = marks[middle] > limits[query]
            low, high = (low, middle) if is_over else (middle + 1, high)
        found[query] = low
    return found


@kernel
def mask_words(
    ids: Ints, offsets: Ints, places: Octets, masks: Signs, norms: Ints, stand_ins: Ints, sign: int
) -> tuple[Ints, Ints, Ints]:
    """Give the ids and offsets of the words' `norms`, but for those that are negative.

    A run of words with one mask becomes that mask's stand-in, and `sign` starts any other hashtag.
    The last array says how many ids there are once each word is read.
    """
    kept, kept_offsets = np.empty(2 * len(ids), np.int32), np.empty(len(offsets), np.int32)
    reached = np.empty(len(ids), np.int32)
    count = kept_offsets[0] = 0
    for tweet in range(len(offsets) - 1):
        last = ABSENT
        for word in range(np.uint32(offsets[tweet]), np.uint32(offsets[tweet + 1])):
            norm, mask = norms[np.uint32(ids[word])], masks[word]
            if norm >= 0:
                if (places[word] == TAG_START) & (mask < 0):
                    kept[count], last, count = sign, sign, count + 1
                norm = stand_ins[np.uint8(mask)] if mask >= 0 else norm
                kept[np.uint32(count)] = norm
                count, last = count + ((mask < 0) | (norm != last)), norm
            reached[word] = count
        kept_offsets[tweet + 1] = count
    return kept[:count], kept_offsets, reached


@kernel
def spell_names(
    octets: Octets, bounds: Longs, ids: Ints, gaps: Octets, places: Octets, starts: Ints, ends: Ints
) -> tuple[Octets, Longs]:
    """Write out some runs of words, with the spaces and hash signs between them."""
    room = 0
    for name in range(len(starts)):
        for word in range(starts[name], ends[name]):
            room += bounds[ids[word] + 1] - bounds[ids[word]] + 2
    spelt, name_bounds = np.empty(room, np.uint8), np.empty(len(starts) + 1, np.int64)
    size = name_bounds[0] = 0
    for name in range(len(starts)):
        for word in range(starts[name], ends[name]):
            if word > starts[name]:
                spelt[size] = ord(" ")
                size += gaps[word] == SPACE
                spelt[size] = ord("#")
                size += places[word] == TAG_START
            size = copy_octets(octets, bounds[ids[word]], bounds[ids[word] + 1], spelt, size)
        name_bounds[name + 1] = size
    return spelt[:size], name_bounds


@kernel
def spell_keys(octets: Octets, bounds: Longs) -> tuple[Octets, Longs, Ints]:
    """Keep the ASCII letters and digits, in lower case. List the names that need more than that."""
    keys, key_bounds = np.empty(len(octets) + 1, np.uint8), np.empty(len(bounds), np.int64)
    unusual = np.empty(len(bounds), np.int32)
    size = listed = key_bounds[0] = 0
    for name in range(len(bounds) - 1):
        is_unusual = False
        for at in range(bounds[name], bounds[name + 1]):
            octet = octets[at]
            keys[size] = octet | 32 * is_upper(octet)
            size += is_alphanumeric(octet)
            is_unusual |= (octet >= 128) | (octet == ord("'"))
        key_bounds[name + 1], unusual[listed] = size, name
        listed += is_unusual
    return keys[:size], key_bounds, unusual[:listed]


@step
def _extended(phrase: np.uint64, word: np.uint64) -> np.uint64:
    return mixed(phrase * BASE + word)


@kernel
def hash_beginnings(word_hashes: Hashes, offsets: Ints) -> Hashes:
    """Hash each phrase as far as each of its words."""
    hashes = np.empty(len(word_hashes), np.uint64)
    for phrase in range(len(offsets) - 1):
        so_far = np.uint64(0)
        for word in range(offsets[phrase], offsets[phrase + 1]):
            so_far = hashes[word] = _extended(so_far, word_hashes[word])
    return hashes


@kernel
def follow_phrases(
    starts: Ints,
    word_hashes: Hashes,
    ids: Ints,
    can_go_on: Flags,
    cells: Ints,
    beginnings: Hashes,
    is_whole: Flags,
) -> Ints:
    """Give the place among the `beginnings` of the longest whole phrase at each start, or -1."""
    found = np.empty(len(starts), np.int32)
    for start in range(len(starts)):
        found[start], so_far, at = ABSENT, np.uint64(0), starts[start]
        while at == starts[start] or can_go_on[at]:
            so_far = _extended(so_far, word_hashes[ids[at]])
            place = cells[cell_of(so_far, cells, len(cells), beginnings)]
            if place == ABSENT:
                break
            found[start], at = place if is_whole[place] else found[start], at + 1
    return found
