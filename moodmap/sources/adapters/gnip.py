"""Gnip's activity streams, in which Twitter's data was sold."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _is_share(activity: Post) -> Column:
    return activity("verb") == "share"


def _original_text(activity: Post) -> Column:
    text = F.coalesce(activity("object.long_object.body"), activity("object.body"))
    return F.when(_is_share(activity), text)


ADAPTER = Adapter(
    marks=["verb postedTime"],
    text=[_original_text, "long_object.body", "body"],
    id=[lambda activity: F.substring_index(activity("id"), ":", -1)],
    time=["postedTime"],
    lang=["twitter_lang", "gnip.language.value"],
    author=["actor.preferredUsername"],
    is_retweet=[_is_share],
    is_notice=["info", "verb"],
)
