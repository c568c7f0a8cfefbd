"""The engine `tags`: what a post is aimed at, by its @names and #hashtags, in any language."""

import polars as pl

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.handles import found_in, mentions_in, without_links
from moodmap_udfs.entities.words import Words
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.tokens import HAN, WORD_CHARACTER

_HASHTAG = f"[#＃]{WORD_CHARACTER}+(?:#(?:[{HAN}]+)?)?"


class Tags:
    def find(self, texts: pl.Series, words: Words, aliases: Aliases) -> pl.DataFrame:
        texts = without_links(texts)
        tags = found_in(texts.str.extract_all(_HASHTAG), "MISC")
        # Weibo closes a tag with another #, which starts none.
        tags = tags.with_columns(pl.col("text").str.replace("(.)#.*", "$1"))
        return pl.concat([tags, mentions_in(texts)]).sort("tweet", maintain_order=True)


def load(files: Files) -> Tags:
    return Tags()
