"""The `outbox.json` of a Mastodon archive. A boost there has only the address of its post."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post


def _of_note(activity: Post, key: str) -> Column:
    # `object` is a note in one activity and an address in the next, so no schema fits it.
    return F.get_json_object(activity("object{}"), f"$.{key}")


ADAPTER = Adapter(
    marks=["type actor object published"],
    text=[lambda activity: _of_note(activity, "content")],
    id=[lambda activity: _of_note(activity, "id")],
    time=["published"],
    lang=[lambda activity: F.get(F.json_object_keys(_of_note(activity, "contentMap")), 0)],
    author=["actor"],
    is_notice=["type"],
    is_html=True,
    places=["orderedItems[]"],
)
