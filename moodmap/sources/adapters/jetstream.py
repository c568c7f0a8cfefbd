"""Bluesky's Jetstream, in which most events are likes, follows and the like."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _of_commit(event: Post, path: str) -> Column:
    """The first version has these under `commit`, and the second in its `payload` itself."""
    return F.coalesce(event(f"commit.{path}"), event(path))


def _is_post(event: Post) -> Column:
    is_new = F.coalesce(_of_commit(event, "operation"), event("commit.type")).isin("create", "c")
    return (is_new & (_of_commit(event, "collection") == "app.bsky.feed.post")).eqNullSafe(True)


def _text(event: Post) -> Column:
    return F.when(_is_post(event), F.coalesce(_of_commit(event, "record.text"), F.lit("")))


def _uri(event: Post) -> Column:
    is_post, steps = _is_post(event), (_of_commit(event, path) for path in ("collection", "rkey"))
    return F.when(is_post, F.concat_ws("/", F.lit("at:/"), event("did"), *steps))


ADAPTER = Adapter(
    marks=["did time_us", "did seq"],
    text=[_text],
    id=[_uri],
    time=["commit.record.createdAt", "record.createdAt", "time_us", "time"],
    lang=[lambda event: F.get(_of_commit(event, "record.langs[]"), 0)],
    author=["did"],
    is_notice=["time_us", "seq"],
    places=["payload"],
)
