"""Mastodon's statuses, as its API gives them."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _identity(status: Post) -> Column:
    """Each server gives a status an id of its own."""
    return F.concat(status("uri"), F.substring(status("created_at"), 1, 19))


ADAPTER = Adapter(
    marks=["content account.acct", "content spoiler_text", "content reblog"],
    text=["reblog.content", "content"],
    identity=[_identity],
    lang=["reblog.language"],
    author=["account.acct"],
    is_retweet=["reblog"],
    is_html=True,
)
