"""Reddit's submissions and comments, from its API or from the Pushshift dumps."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _submission(post: Post) -> Column:
    return F.concat_ws("\n", post("title"), post("selftext"))


ADAPTER = Adapter(
    marks=["title selftext", "subreddit body"],
    text=["body", _submission],
    time=["created_utc"],
    author=["author"],
    places=["data.children[].data"],
)
