"""Words, hashtags, mentions, links, emoji and emoticons, in any language that has spaces."""

from moodmap_udfs.text.tokens import split

__all__ = ["split"]

CUTS_HASHTAGS = False
