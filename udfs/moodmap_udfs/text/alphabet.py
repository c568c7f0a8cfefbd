"""The tables by which the scanner tells one kind of character from another."""

import html
import re
import string
import unicodedata
from functools import cache
from html.entities import html5

import numpy as np

from moodmap_udfs.kernels import characters as kinds
from moodmap_udfs.kernels.characters import Alphabet
from moodmap_udfs.text import emojis
from moodmap_udfs.text.emoticons import EMOTICON_STARTS, emoticon_steps

# Unicode's blocks of spaces, controls, punctuation and symbols. Whatever is left is in a word.
_INVISIBLE = (
    "\x00-\x20\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u206f\u20d0-\u20ff\u3000"
    "\ue000-\uf8ff\ufe00-\ufe0f\ufeff\ufff0-\uffff\U0001f3fb-\U0001f3ff\U000e0000-\U0010ffff"
)
_SYMBOL = (
    "!-/:-@[-^`{-~\xa1-\xbf×÷،؛؟।॥\u2010-\u2bff\u3001-\u3004\u3008-\u303f\ufe10-\ufe6f"
    "\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65\U0001f000-\U0001fbff"
)
# For regular expressions.
WORD_CHARACTER = "[^{}]".format(_INVISIBLE + _SYMBOL.replace("[", r"\["))
VISIBLE_CHARACTER = f"[^{_INVISIBLE}{emojis.FLAG_LETTERS}]"
HAN = r"\u3400-\u9fff"

_UNSEEN = "\xad\u034f\u2060-\u2064\ufeff"
_FANCY_BLOCKS = "\u0250-\u02af\u1d00-\u1d2b\ua730-\ua7af\u249c-\u24e9\U0001f110-\U0001f189"
_FANCY_NAME = r"(?:LATIN LETTER SMALL CAPITAL|.*(?:CIRCLED|SQUARED|SIZED) LATIN (\w+) LETTER) (\w)"
_BORROWED = {"ғ": "f", "ǫ": "q"}  # by those who write in small capitals
_LAST_LATIN, _LAST_CASED = 0x24F, 0x1F000


@cache
def alphabet() -> Alphabet:
    names = [name for name in html5 if re.fullmatch("[a-zA-Z]{2,8};", name)]
    escaped = {int.from_bytes(name[:-1].encode()): html5[name] for name in names}
    escaped |= {-code: html.unescape(f"&#{code};") for code in range(128, 160)}
    # The short names are the common ones, and are found first.
    keys = sorted((key for key, text in escaped.items() if len(text) == 1), key=abs)
    values = np.array([ord(escaped[key]) for key in keys], np.int32)
    return Alphabet(_classes(), np.array(keys, np.int64), values, emoticon_steps())


def _classes() -> np.ndarray:
    classes = np.full(kinds.LINK_REST + 1, kinds.WORD, np.int32)
    letters = np.arange(_LAST_CASED, dtype=np.uint32).view("U1")
    classes[:_LAST_CASED] |= np.strings.isupper(letters) * kinds.UPPER
    classes[:_LAST_CASED] |= np.strings.islower(letters) * kinds.LOWER
    classes[kinds.LINK_START :] = kinds.SYMBOL
    for blocks, kind in ((_SYMBOL, kinds.SYMBOL), (_INVISIBLE, 0)):
        for block in _ranges(blocks):
            classes[block] = kind
    classes[_LAST_LATIN + 1 :] |= (classes[_LAST_LATIN + 1 :] & kinds.WORD) * kinds.NOT_LATIN
    classes |= kinds.NOT_PUNCTUATION
    classes[list(map(ord, string.punctuation + "–—“”"))] &= ~kinds.NOT_PUNCTUATION
    for blocks, kind in (
        ("#＃", kinds.HASH_SIGN),
        (emojis.pictures(), kinds.PICTURE),
        (emojis.STYLES + emojis.TAG_LETTERS, kinds.STYLING),
        (emojis.FLAG_LETTERS, kinds.FLAG_LETTER),
        (EMOTICON_STARTS, kinds.STARTS_EMOTICON),
        (_UNSEEN, kinds.UNSEEN),
    ):
        for block in _ranges(blocks):
            classes[block] |= kind
    for fancy, plain in _fancy_letters().items():
        is_doubtful = fancy in _BORROWED or fancy in emojis.pictures()
        classes[ord(fancy)] |= ord(plain) << kinds.PLAIN_LETTER_SHIFT | is_doubtful * kinds.DOUBTFUL
    return classes


def _fancy_letters() -> dict[str, str]:
    plain = dict(_BORROWED)
    for block in _ranges(_FANCY_BLOCKS):
        for fancy in map(chr, range(block.start, block.stop)):
            if name := re.fullmatch(_FANCY_NAME, unicodedata.name(fancy, "")):
                plain[fancy] = name[2] if name[1] == "CAPITAL" else name[2].lower()
    return plain


def _ranges(blocks: str) -> list[slice]:
    pairs = re.findall("(.)(?:-(.))?", blocks, re.DOTALL)
    return [slice(ord(first), ord(last or first) + 1) for first, last in pairs]
