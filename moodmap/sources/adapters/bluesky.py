"""Posts as Bluesky's API gives them, from a search or a feed."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _of_repost(post: Post, path: str) -> Column:
    """A feed has the `reason` for a post beside it."""
    return F.when(post("../reason.$type").endswith("#reasonRepost"), post(f"../reason.{path}"))


def _reposter(post: Post) -> Column:
    return _of_repost(post, "by.handle")


def _repost_id(post: Post) -> Column:
    return F.coalesce(_of_repost(post, "uri"), F.concat(post("uri"), F.lit("#"), _reposter(post)))


ADAPTER = Adapter(
    marks=["uri record.text"],
    text=["record.text"],
    id=[_repost_id, "uri"],
    time=[lambda post: _of_repost(post, "indexedAt"), "record.createdAt", "indexedAt"],
    lang=[lambda post: F.get(post("record.langs[]"), 0)],
    author=[_reposter, "author.handle"],
    is_retweet=[lambda post: post("../reason.$type").endswith("#reasonRepost")],
    places=["feed[].post"],
)
