"""The tokeniser: one scan over a batch's bytes, in time linear in their number.

Each function `…_end` gives the end of a token of its kind, or `start` if none begins there.
"""

import numpy as np

from moodmap_udfs.kernels.addresses import handle_end, mark_links
from moodmap_udfs.kernels.characters import (
    FLAG_LETTER,
    LINK_REST,
    LINK_START,
    PICTURE,
    STARTS_EMOTICON,
    STYLING,
    SYMBOL,
    WORD,
    Alphabet,
    is_among,
    is_digit,
    is_lower,
    letters_at,
    range_end,
    read_text,
    simplify_letters,
    write_character,
)
from moodmap_udfs.kernels.compiler import Ints, Longs, Octets, kernel, step
from moodmap_udfs.kernels.hashes import ABSENT, BASE, cell_of, cells_for, fill_cells, home_of, mixed
from moodmap_udfs.kernels.lanes import LANES, leading

LINK_MARK = "http://"  # how every link is written
# What comes before a token.
SPACE, GLUE, LINE_END = range(3)
# The columns of a step of an emoticon. Those before them mark the characters that it takes.
LEAST, MOST, NEXT_EMOTICON = STEP_COLUMNS = range(128, 131)

_LINK_MARK = np.frombuffer(LINK_MARK.encode(), np.uint8)
_JOINER, _EMOJI_STYLE, _KEYCAP = 0x200D, 0xFE0F, 0x20E3
_IN_NUMBER = tuple(b".,:")
_POWERS = np.cumprod(np.full(8, BASE))
_BYTES_A_WORD = 50  # of tweets, for each distinct word
_GROWTH = 3  # a broken byte becomes three


@kernel
def scan(
    octets: Octets, bounds: Longs, alphabet: Alphabet
) -> tuple[Octets, Longs, Ints, Ints, Octets, Ints, Ints]:
    """Give the batch's distinct words, as octets and bounds, and its tokens' ids and offsets.

    Then give each token's gap, and its start and end in the characters of its text.
    """
    room = _longest(bounds) + 1 + LANES
    chars, places = np.empty(room, np.int32), np.empty(room, np.int32)
    keys, missed = np.empty(room, np.uint64), np.empty(room, np.int32)
    most = bounds[-1] - bounds[0] + 1  # memory that is not touched costs nothing
    ids, starts, ends = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    gaps, offsets = np.empty(most, np.uint8), np.empty(len(bounds), np.int32)
    words, word_bounds = np.empty(_GROWTH * most + 8, np.uint8), np.empty(most + 1, np.int64)
    hashes, cells = np.empty(most, np.uint64), np.empty(cells_for(most), np.int32)
    tokens = distinct = in_use = offsets[0] = word_bounds[0] = 0
    for tweet in range(len(bounds) - 1):
        text = octets[bounds[tweet] : bounds[tweet + 1]]
        size, is_fancy = read_text(text, alphabet, chars, places)
        if is_fancy:
            size = simplify_letters(chars, places, size, alphabet.classes)
        mark_links(chars, size)
        first, tokens = tokens, _cut(chars, size, alphabet, starts, ends, gaps, tokens)
        offsets[tweet + 1] = tokens

        if 2 * (distinct + size) >= in_use:  # the fewer cells are in use, the more stay in cache
            in_use = cells_for(min(2 * (distinct + size) + most // _BYTES_A_WORD, most))
            fill_cells(cells, in_use, hashes, distinct)
        # Most words are in their home cell. With no branch to guess, these look-ups overlap.
        misses = 0
        for token in range(np.uint64(first), np.uint64(tokens)):
            key = _key_of(chars, starts[token], ends[token])
            ids[token], keys[misses], missed[misses] = cells[home_of(key, in_use)], key, token
            misses += (ids[token] == ABSENT) | (hashes[ids[token]] != key)
        for miss in range(misses):
            cell, token = cell_of(keys[miss], cells, in_use, hashes), missed[miss]
            if cells[cell] == ABSENT:
                start, end, at = starts[token], ends[token], word_bounds[distinct]
                word_bounds[distinct + 1] = _write(chars, start, end, _LINK_MARK, words, at)
                cells[cell], hashes[distinct], distinct = distinct, keys[miss], distinct + 1
            ids[token] = cells[cell]

        for token in range(np.uint64(first), np.uint64(tokens)):
            starts[token] = places[np.uint32(starts[token])]
            ends[token] = places[np.uint32(ends[token])]
    words, word_bounds = words[: word_bounds[distinct]], word_bounds[: distinct + 1]
    return words, word_bounds, ids[:tokens], offsets, gaps[:tokens], starts[:tokens], ends[:tokens]


@kernel
def rewrite(
    octets: Octets, bounds: Longs, alphabet: Alphabet, has_link: bool, link: Octets
) -> tuple[Octets, Longs]:
    """Give the texts without their escapes and, if there is one, with `link` for each link."""
    room = _longest(bounds) + 1 + LANES
    chars, places = np.empty(room, np.int32), np.empty(room, np.int32)
    written = np.empty((_GROWTH + len(link)) * (bounds[-1] - bounds[0]), np.uint8)
    ends = np.empty(len(bounds), np.int64)
    ends[0] = 0
    for tweet in range(len(bounds) - 1):
        size, _ = read_text(octets[bounds[tweet] : bounds[tweet + 1]], alphabet, chars, places)
        if has_link:
            mark_links(chars, size)
        ends[tweet + 1] = _write(chars, 0, size, link, written, ends[tweet])
    return written[: ends[-1]], ends


@step
def _cut(
    chars: Ints, size: int, alphabet: Alphabet, starts: Ints, ends: Ints, gaps: Octets, count: int
) -> int:
    """Add a text's tokens to the `count` that there are, and give the new count."""
    at, gap, classes, emoticons = 0, SPACE, alphabet.classes, alphabet.emoticons
    while at < size:
        char, end = chars[np.uint64(at)], at + leading(letters_at(chars, at))
        if not (end > at) & (chars[np.uint64(end)] == ord(" ")):  # most tokens are just letters
            is_visible = classes[char] & (WORD | SYMBOL)
            end = _token_end(chars, at, classes, emoticons) if is_visible else at
        if end == at:
            at, gap = at + 1, LINE_END if char == ord("\n") or gap == LINE_END else SPACE
            continue
        starts[count], ends[count], gaps[count] = at, end, gap
        is_spaced = chars[end] == ord(" ")
        count, at, gap = count + 1, end + is_spaced, SPACE if is_spaced else GLUE
    return count


@step
def _token_end(chars: Ints, start: int, classes: Ints, emoticons: Ints) -> int:
    char, end = chars[start], start + 1
    if is_lower(char | 32) and chars[end] != ord("_"):  # as `T_T` has
        return _word_end(chars, start, classes)
    if char == LINK_START:
        return range_end(chars, end, LINK_REST, LINK_REST)
    found = _emoji_end(chars, start, classes)
    if found > start or classes[char] & FLAG_LETTER:
        return found
    if classes[char] & STARTS_EMOTICON and ord(" ") < chars[end] < 128:
        found = _emoticon_end(chars, start, emoticons)
        if found > start:
            return found
    if char == ord("@") or char == ord("＠"):
        return max(handle_end(chars, start), end)
    if char == ord("#") or char == ord("＃"):
        return _run_end(chars, end, classes, WORD)
    found = _number_end(chars, start)
    if found > start:
        return found
    if classes[char] & WORD:
        return _word_end(chars, start, classes)
    while (_is_stress(char) and _is_stress(chars[end])) or char == chars[end] == ord("."):
        end += 1
    return end


@step
def _word_end(chars: Ints, start: int, classes: Ints) -> int:
    end = _run_end(chars, start + leading(letters_at(chars, start)), classes, WORD)
    while (chars[end] == ord("'") or chars[end] == ord("’")) and classes[chars[end + 1]] & WORD:
        end = _run_end(chars, end + 1, classes, WORD)
    return end


@step
def _number_end(chars: Ints, start: int) -> int:
    """Take digits with marks between them: `3.50`, `1,000` or `10:30`."""
    at, end = start, start
    while is_digit(chars[at]):
        at += 1
    while at > start and is_among(chars[at], _IN_NUMBER) and is_digit(chars[at + 1]):
        at += 1
        while is_digit(chars[at]):
            at += 1
        end = at
    return end


@step
def _emoji_end(chars: Ints, start: int, classes: Ints) -> int:
    """Take a flag, a keycap, or pictures with their tones and joiners."""
    char = chars[start]
    if classes[char] & classes[chars[start + 1]] & FLAG_LETTER:
        return start + 2
    if is_digit(char) or char == ord("#") or char == ord("*"):
        cap = start + 1 + (chars[start + 1] == _EMOJI_STYLE)
        return cap + 1 if chars[cap] == _KEYCAP else start
    at = end = start
    while classes[chars[at]] & PICTURE:
        end = _run_end(chars, at + 1, classes, STYLING)
        if chars[end] != _JOINER:
            break
        at = end + 1
    return end


@step
def _emoticon_end(chars: Ints, start: int, steps: Ints) -> int:
    """Take the first emoticon whose steps all match.

    A step takes from LEAST to MOST of its characters. With a MOST of 0, it forbids them.
    """
    row = 0
    while row < len(steps):
        at, following = start, steps[row, NEXT_EMOTICON]
        while row < following:
            end, most = at, steps[row, MOST]
            while chars[end] < 128 and steps[row, chars[end]] and end - at < max(most, 1):
                end += 1
            if not steps[row, LEAST] <= end - at <= most:
                break
            at, row = end, row + 1
        if row == following:
            return at
        row = following
    return start


@step
def _run_end(chars: Ints, at: int, classes: Ints, kind: int) -> int:
    while classes[np.uint32(chars[np.uint64(at)])] & kind:  # unsigned, they need no test for -1
        at += 1
    return at


@step
def _is_stress(char: int) -> bool:
    return char == ord("!") or char == ord("?")


@step
def _key_of(chars: Ints, start: int, end: int) -> np.uint64:
    """Hash a token in blocks of one size, which spares the processor a guess at its length."""
    key, end = np.uint64(0), start + 1 if chars[start] == LINK_START else end
    while start < end:
        for place in range(len(_POWERS)):
            char = chars[np.uint64(start + place)] * (start + place < end)
            key += np.uint64(char) * _POWERS[place]
        key, start = mixed(key), start + len(_POWERS)
    return key


@step
def _write(chars: Ints, start: int, end: int, link: Octets, octets: Octets, at: int) -> int:
    for place in range(start, end):
        if chars[place] < LINK_START:
            at = write_character(chars[place], octets, at)
        elif chars[place] == LINK_START:
            for index in range(len(link)):
                octets[at + index] = link[index]
            at += len(link)
    return at


@step
def _longest(bounds: Longs) -> int:
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, bounds[text + 1] - bounds[text])
    return longest
