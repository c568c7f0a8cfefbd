"""The engine `tags`: what a post is aimed at, by its @names and #hashtags, in any language."""

import polars as pl
import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.handles import found_in, mentions_in
from moodmap_udfs.entities.lists import Names
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.alphabet import HAN, WORD_CHARACTER
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import unescape

_HASHTAG = f"[#＃]{WORD_CHARACTER}+(?:#(?:[{HAN}]+)?)?"


class Tags:
    def find(self, texts: pa.Array, seen: ModelInput, aliases: Aliases) -> Names:
        plain = unescape(texts, link=" ")
        tags = found_in(plain.str.extract_all(_HASHTAG), "MISC")
        # Weibo closes a tag with another #, which starts none.
        tags = tags.with_columns(pl.col("text").str.replace("(.)#.*", "$1"))
        return Names.of_tables(texts, tags, mentions_in(plain))


def load(files: Files) -> Tags:
    return Tags()
