"""The tables of Weibo's crawlers, which say that a post is an original, not that it is a repost."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post

_IS_ORIGINAL = ("是否原创", "是否为原创微博")


def _is_repost(post: Post) -> Column:
    return F.lower(F.coalesce(*map(post, _IS_ORIGINAL))).isin("false", "0", "否")


ADAPTER = Adapter(marks=_IS_ORIGINAL, time=["完整日期"], is_retweet=[_is_repost])
