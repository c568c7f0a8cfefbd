"""Zeeschuimer keeps each post under `data`, as its site sent it. These are the sites' fields.

X's and Mastodon's have adapters of their own.
"""

from moodmap.sources.adapters import Adapter

ADAPTER = Adapter(
    marks=["/source_platform /item_id"],
    # Instagram and Threads; TikTok and Douyin; LinkedIn
    text=["/data.caption.text", "/data.desc", "/data.commentary.text.text"],
    id=["/item_id"],
    time=["/data.taken_at", "/data.createTime", "/data.create_time"],
    author=[f"/data.{path}" for path in ("user.username", "author.uniqueId", "user.unique_id")],
)
