"""Posts as Bluesky's API gives them, from a search or a feed."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post

# A feed has the `reason` for a post beside it. Only that of a repost has these fields.
_REPOSTER = "../reason.by.handle"


def _repost_id(post: Post) -> Column:
    return F.coalesce(post("../reason.uri"), F.concat(post("uri"), F.lit("#"), post(_REPOSTER)))


ADAPTER = Adapter(
    marks=["uri record.text"],
    text=["record.text"],
    id=[_repost_id, "uri"],
    time=["../reason.indexedAt", "record.createdAt", "indexedAt"],
    lang=[lambda post: F.get(post("record.langs[]"), 0)],
    author=[_REPOSTER, "author.handle"],
    is_retweet=[_REPOSTER],
    places=["feed[].post"],
)
