"""Emoji and emoticons alone, Western and Eastern, in any language."""

import numpy as np
import polars as pl

from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import ANY_EMOTICON_PATTERN
from moodmap_udfs.text.tokens import SPACE, RawTokens, Tokens, mark_links, unescape

CUTS_HASHTAGS = False

# A link that was cut short at `http:/`, the `o_o` in `photo_op`, and `C:\temp`.
_NO_FACES = r"https?:|[@a-zA-Z0-9][oOT]_+[oOT]|[oOT]_+[oOT][a-zA-Z0-9]|:\\+[^\s\\]"


def split(texts: pl.Series) -> RawTokens:
    texts, pattern = unescape(texts.fill_null("")), f"{emoji_pattern()}|{ANY_EMOTICON_PATTERN}"
    # Few texts have anything like a symbol, and only those need their links taken out.
    rows = texts.str.contains(pattern).arg_true()
    bare = mark_links(texts.gather(rows), " ").str.replace_all(_NO_FACES, " ")
    found = bare.str.extract_all(pattern)
    sizes = np.zeros(len(texts) + 1, np.int32)
    sizes[rows.to_numpy() + 1] = found.list.len()
    flat = found.filter(found.list.len() > 0).explode()
    each = Tokens(flat, np.arange(len(flat)), np.cumsum(sizes, dtype=np.int32)).renamed(flat)
    return RawTokens(each.words, each.ids, each.offsets, np.full(len(each.words), SPACE, np.int8))
