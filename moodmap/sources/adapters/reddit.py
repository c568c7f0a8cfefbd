"""Reddit's submissions and comments, from its API or from the Pushshift dumps."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _text(post: Post) -> Column:
    """`body` is a comment's text, but some tables give that name to a submission's too."""
    has_comments = F.coalesce(post("num_comments"), post("comms_num")).isNotNull()
    submission = F.concat_ws("\n", post("title"), F.coalesce(post("selftext"), post("body")))
    return F.coalesce(F.when(~has_comments, post("body")), submission)


ADAPTER = Adapter(
    marks=["title selftext", "subreddit body", "title body num_comments", "title body comms_num"],
    text=[_text],
    time=["created_utc"],
    author=["author"],
    places=["data.children[].data"],
)
