"""Tweets from twint, whose `created_at` names a zone in words that differ between systems."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _time(tweet: Post) -> Column:
    day, clock, zone = map(tweet, ("date", "time", "timezone"))
    # A spreadsheet makes 530 of +0530.
    offset = F.format_string("%+05d", zone.cast("int"))
    return F.when(zone.rlike(r"^[+-]?\d{1,4}$"), F.concat_ws(" ", day, clock, offset))


ADAPTER = Adapter(
    marks=["conversation_id date time timezone tweet"],
    text=["tweet"],
    time=[_time],
    is_retweet=["retweet"],
)
