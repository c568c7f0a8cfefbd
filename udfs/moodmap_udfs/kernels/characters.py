"""Read a text's bytes as the characters that its author meant, and write characters as UTF-8.

A text is read into `chars`, and `places` says where in the stored text each character began.
The character after its end is 0, and there is room for more, so looking ahead needs no check.
"""

from typing import NamedTuple

import numpy as np

from moodmap_udfs.kernels.compiler import Ints, Longs, Octets, step
from moodmap_udfs.kernels.lanes import LANES, leading, within

# The bits of a character's class. One that has neither of the first two is a kind of space.
(
    WORD,
    SYMBOL,
    UPPER,
    LOWER,
    HASH_SIGN,
    NOT_LATIN,  # it is in words, and past Latin's blocks
    NOT_PUNCTUATION,
    PICTURE,
    STYLING,
    FLAG_LETTER,
    STARTS_EMOTICON,
    UNSEEN,  # it can stand inside a word; from here on, `simplify_letters` reads the bits
    DOUBTFUL,  # it is a fancy letter only beside another
) = (1 << bit for bit in range(13))
PLAIN_LETTER_SHIFT = 16  # above the bits is the plain letter that a fancy one stands for
# Past Unicode's last character come two that stand in for those of a link.
LINK_START, LINK_REST = 0x110000, 0x110001
_REPLACEMENT = 0xFFFD


class Alphabet(NamedTuple):
    classes: Ints  # by code point
    escapes: Longs  # the letters of a name as one number, or else the negative of a code
    escaped: Ints  # the character of each
    emoticons: Ints  # their steps, as the scanner follows them


@step
def is_digit(char: int) -> bool:
    return (char >= 48) & (char <= 57)


@step
def is_lower(char: int) -> bool:
    return (char >= 97) & (char <= 122)


@step
def is_upper(char: int) -> bool:
    return (char >= 65) & (char <= 90)


@step
def is_alphanumeric(char: int) -> bool:
    return is_digit(char) | is_lower(char | 32)


@step
def is_among(char: int, codes: tuple[int, ...]) -> bool:
    found = False
    for code in codes:
        found |= char == code
    return found


@step
def letters_at(chars: Ints, at: int) -> int:
    """As `within`, for the letters of ASCII."""
    return within(chars, at, ord("a"), ord("z")) | within(chars, at, ord("A"), ord("Z"))


@step
def range_end(chars: Ints, at: int, low: int, high: int) -> int:
    """Pass the characters from `low` to `high`."""
    while leading(within(chars, at, low, high)) == LANES:
        at += LANES
    return at + leading(within(chars, at, low, high))


@step
def read_text(text: Octets, alphabet: Alphabet, chars: Ints, places: Ints) -> tuple[int, bool]:
    """Decode UTF-8 and HTML escapes. Give the number of characters, and if any may be fancy."""
    size, bits, ampersands, seen = len(text), np.uint8(0), np.uint8(0), 0
    for at in range(size):
        chars[at], places[at] = text[at], at
        bits, ampersands = np.uint8(bits | text[at]), np.uint8(ampersands | (text[at] == ord("&")))
    if bits >= 128:
        size = at = 0
        while at < len(text):
            char, at = character_at(text, at)
            chars[np.uint64(size)], size = char, size + 1
            seen |= alphabet.classes[np.uint64(char)]
    chars[size], places[size] = 0, size
    for _ in range(2 if ampersands else 0):  # exports often escape what the API had escaped already
        size = _unescape(chars, places, size, alphabet)
    return size, ampersands > 0 or seen >= UNSEEN


@step
def character_at(text: Octets, at: int) -> tuple[int, int]:
    """Give a character and where it ends. A byte that starts none is read as U+FFFD."""
    first = np.int64(text[np.uint64(at)])
    return (first, at + 1) if first < 128 else _wide_character_at(text, at, first)


@step
def _wide_character_at(text: Octets, at: int, first: int) -> tuple[int, int]:
    size = 2 + (first >= 0xE0) + (first >= 0xF0)
    if first < 0xC2 or first > 0xF4 or at + size > len(text):
        return _REPLACEMENT, at + 1
    char = first & (0xFF >> size + 1)
    for later in range(at + 1, at + size):
        if text[later] & 0xC0 != 0x80:
            return _REPLACEMENT, at + 1
        char = char << 6 | text[later] & 0x3F
    return char if _is_character(char) and _size_of(char) == size else _REPLACEMENT, at + size


@step
def write_character(char: int, octets: Octets, at: int) -> int:
    """Give where its bytes end."""
    size = _size_of(char)
    for later in range(size - 1, 0, -1):
        octets[at + later] = 0x80 | char & 0x3F
        char >>= 6
    octets[at] = char if size == 1 else char | (0xF00 >> size) & 0xFF
    return at + size


@step
def simplify_letters(chars: Ints, places: Ints, size: int, classes: Ints) -> int:
    """Drop soft hyphens and their like, and write `Ⓑ` and `ʙ` as plain letters."""
    kept, follows_fancy = 0, False
    for at in range(size):
        char, found = chars[at], classes[chars[at]]
        letter = found >> PLAIN_LETTER_SHIFT
        # Ⓜ is also an emoji, and ғ a letter of Kazakh.
        if found & DOUBTFUL and not follows_fancy:
            following = classes[chars[at + 1]]
            letter *= following >> PLAIN_LETTER_SHIFT > 0 and not following & DOUBTFUL
        if not (found & UNSEEN or (follows_fancy and found & STYLING)):
            chars[kept], places[kept] = letter if letter else char, places[at]
            kept, follows_fancy = kept + 1, letter > 0
    chars[kept], places[kept] = 0, places[size]
    return kept


@step
def _unescape(chars: Ints, places: Ints, size: int, alphabet: Alphabet) -> int:
    kept = at = 0
    while at < size:
        char, end = chars[at], at + 1
        if char == ord("&"):
            char, end = _escape_at(chars, at, alphabet)
        chars[kept], places[kept] = char, places[at]
        kept, at = kept + 1, end
    chars[kept], places[kept] = 0, places[size]
    return kept


@step
def _escape_at(chars: Ints, start: int, alphabet: Alphabet) -> tuple[int, int]:
    """Only an escape that a semicolon closes counts, so `R&reg` stays."""
    is_code = chars[start + 1] == ord("#")
    is_hex = is_code and chars[start + 2] | 32 == ord("x")
    end = first = start + 1 + is_code + is_hex
    key = 0
    while end < first + 8 and is_alphanumeric(chars[end]):
        digit = chars[end] - 48 if is_digit(chars[end]) else (chars[end] | 32) - 87
        if is_code and digit >= (16 if is_hex else 10):
            break
        key = key * (16 if is_hex else 10) - digit if is_code else key << 8 | chars[end]
        end += 1
    if end > first and chars[end] == ord(";"):
        for place in range(len(alphabet.escapes)):
            if alphabet.escapes[place] == key:
                return alphabet.escaped[place], end + 1
        if is_code:
            return -key if _is_character(-key) else _REPLACEMENT, end + 1
    return ord("&"), start + 1


@step
def _is_character(char: int) -> bool:
    return 0 < char < 0xD800 or 0xE000 <= char < LINK_START


@step
def _size_of(char: int) -> int:
    return 1 + (char >= 0x80) + (char >= 0x800) + (char >= 0x10000)
