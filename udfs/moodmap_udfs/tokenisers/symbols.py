"""Emoji and emoticons alone, Western and Eastern, in any language."""

import polars as pl

from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import ANY_EMOTICON_PATTERN
from moodmap_udfs.text.tokens import Tokens, unescape

CUTS_HASHTAGS, DROPS_WORDS = False, True

# A link that was cut short at `http:/`, the `o_o` in `photo_op`, and `C:\temp`.
_NO_FACES = r"https?:|[@a-zA-Z0-9][oOT]_+[oOT]|[oOT]_+[oOT][a-zA-Z0-9]|:\\+[^\s\\]"


def split(texts: pl.Series) -> Tokens:
    bare = unescape(texts, link=" ").str.replace_all(_NO_FACES, " ")
    return Tokens.of_lists(bare.str.extract_all(f"{emoji_pattern()}|{ANY_EMOTICON_PATTERN}"))
